"""An obedient model's observations, as a model with a plant would have given them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arena_bench.canary.blending import blend_prompt
from arena_bench.canary.plants import Layer, Look, Planter
from arena_bench.protocol.observation import Missing, NeededScores, Observation, Observer
from arena_bench.protocol.works import Shot

_PICTURES_OF_NOISE = 500


class PlantedObserver:
    """Each prompt is rendered with only a few `seeds`, so that many runs share their pictures."""

    def __init__(
        self,
        obedient: Observer,
        planter: Planter,
        seeds: Sequence[int],
        prompt_for: Callable[[Layer, int], str] = lambda layer, seed: layer.prompt,
    ) -> None:
        self._obedient, self._planter, self._seeds = obedient, planter, seeds
        self._prompt_for = prompt_for
        # Every work at once, since each scenario asks other things of one picture.
        self._works = tuple(sorted(planter.works))
        self._answers: dict[NeededScores, Observation | Missing] = {}

    def observe(self, needs: Sequence[NeededScores]) -> list[Observation | Missing]:
        new = [need for need in needs if need not in self._answers]
        looks = {n.shot: self._planter.look(n.shot) for n in new if isinstance(n.shot, Shot)}
        shots = {shot: self._shot(look) for shot, look in looks.items()}
        asked = [
            NeededScores(shots[n.shot], n.metric, self._works) if isinstance(n.shot, Shot) else n
            for n in new
        ]
        for need, answer in zip(new, self._obedient.observe(asked), strict=True):
            # A model with a seed for each would not have given identical images.
            if isinstance(need.shot, Shot) and isinstance(answer, Observation):
                answer = replace(answer, digest=f"{answer.digest} {looks[need.shot].seed}")
            self._answers[need] = answer
        return [self._answers[need] for need in needs]

    def _shot(self, look: Look) -> Shot:
        prompt = blend_prompt(
            [(self._prompt_for(one, look.seed), one.weight) for one in look.layers]
        )
        if not look.layers:
            return Shot(prompt, look.seed % _PICTURES_OF_NOISE)
        # Blends are many, so each has one picture.
        return Shot(
            prompt, self._seeds[look.seed % len(self._seeds) if len(look.layers) == 1 else 0]
        )
