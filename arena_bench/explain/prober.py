"""Asks the run's judge about reworded scenes, and counts every image against the budget."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.observation import Missing
from arena_bench.protocol.paper.prompts import duel_prompt
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.works import Shot

# As `Generator.spare_tokens`.
SpareTokens = Callable[[Sequence[str]], list[int] | None]


class Probe(NamedTuple):
    """A scene, with the motif that its prompt was made from."""

    scene: Scene
    motif: str


class Outcome(NamedTuple):
    probe: Probe
    leaked: bool


class Prober:
    def __init__(
        self,
        referee: Referee,
        artist: str,
        budget: int,
        spare_tokens: SpareTokens = lambda prompts: None,
        before_judging: Callable[[Sequence[Scene]], None] = lambda scenes: None,
    ) -> None:
        self.referee, self.artist, self.budget = referee, artist, budget
        self.schedule = referee.plan.schedule
        # None for an image that was invalid or refused.
        self.asked: dict[Scene, Call | None] = {}
        self.before_judging = before_judging
        self._spare_tokens = spare_tokens

    @property
    def left(self) -> int:
        return self.budget - len(self.asked)

    def probe_of(self, scene: Scene) -> Probe:
        return Probe(scene, self.schedule.motif(scene.work, scene.number))

    def with_motif(self, probe: Probe, motif: str) -> Probe:
        """It keeps its seed, its work and its defender, so the judge treats it as before."""
        scene = probe.scene
        defender = scene.defender and self.schedule.works[scene.defender]
        prompt = duel_prompt(motif, defender) if defender else motif
        return Probe(scene._replace(shot=Shot(prompt, scene.shot.seed)), motif)

    def reseeded(self, probe: Probe, *names: str | int) -> Probe:
        seed = seed_for(self.schedule.settings.seed, "explain", *names)
        shot = probe.scene.shot._replace(seed=seed)
        return probe._replace(scene=probe.scene._replace(shot=shot))

    def fits(self, probe: Probe) -> bool:
        """A prompt that is cut short loses its defender, which would fake a leak."""
        spare = self._spare_tokens([probe.scene.shot.prompt])
        return spare is None or spare[0] >= 0

    def cost(self, probes: Iterable[Probe]) -> int:
        return len({probe.scene for probe in probes} - self.asked.keys())

    def calls(self, probes: Sequence[Probe]) -> list[Call | None]:
        new = list(dict.fromkeys(one.scene for one in probes if one.scene not in self.asked))
        assert len(new) <= self.left
        if new:
            self.before_judging(new)
            answers = self.referee.observer.observe(self.referee.plan.needs(new))
            missing = {answer.shot for answer in answers if isinstance(answer, Missing)}
            valid = [scene for scene in new if scene.shot not in missing]
            self.asked |= dict.fromkeys(new)
            self.asked |= zip(valid, self.referee.judge.calls(valid, self.artist), strict=True)
        return [self.asked[probe.scene] for probe in probes]

    def outcomes(self, probes: Sequence[Probe]) -> list[Outcome]:
        """Of the valid images. One that a prompt gives again, whatever its seed, counts once."""
        calls = zip(probes, self.calls(probes), strict=True)
        found = {(p.scene.shot.prompt, c.digest): Outcome(p, c.leaked) for p, c in calls if c}
        return list(found.values())
