"""Gives a plant's looks their pictures, which may be blends of several or noise."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from arena_bench.canary.plants import Layer, Look, Planter
from arena_bench.generators.base import Generator, Rejected
from arena_bench.protocol.observation import Missing, NeededScores, Observation, Observer
from arena_bench.protocol.works import Shot

_RECIPE = "blend:"
_PICTURES_OF_NOISE = 500


def blend_prompt(parts: Sequence[tuple[str, float]]) -> str:
    """From prompts and their weights. With none, the picture is noise."""
    return parts[0][0] if len(parts) == 1 else _RECIPE + json.dumps(parts)


def _parts(shot: Shot) -> list[tuple[Shot, float]]:
    if not shot.prompt.startswith(_RECIPE):
        return [(shot, 1.0)]
    recipe = json.loads(shot.prompt.removeprefix(_RECIPE))
    return [(Shot(prompt, shot.seed), weight) for prompt, weight in recipe]


def _ingredients(shots: Sequence[Shot]) -> list[Shot]:
    return list(dict.fromkeys(part for shot in shots for part, _ in _parts(shot)))


class Blender(Generator):
    """Other prompts go to the model as they are, so their images are shared with its audits."""

    def __init__(self, model: Generator, side: int) -> None:
        self.identity = model.identity
        self._model = model
        self._shape = side, side, 3

    def prepare(self, shots: Sequence[Shot]) -> None:
        self._model.prepare(_ingredients(shots))
        self.batch_size = self._model.batch_size

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        wanted = _ingredients(shots)
        rendered = dict(zip(wanted, self._model.render(wanted) if wanted else (), strict=True))
        return [self._blend(shot, rendered) for shot in shots]

    def _blend(self, shot: Shot, rendered: dict[Shot, Image.Image | Rejected]) -> Image.Image:
        layers = [weight * np.asarray(rendered[part], float) for part, weight in _parts(shot)]
        noise = np.random.default_rng(shot.seed).uniform(0, 255, self._shape)
        return Image.fromarray((np.sum(layers, 0) if layers else noise).round().astype(np.uint8))

    def close(self) -> None:
        self._model.close()


class PlantedObserver:
    """An obedient model's observations, as a model with a plant would have given them.

    Each prompt is rendered with only a few `seeds`, so that many runs share their pictures.
    """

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
