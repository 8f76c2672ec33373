"""What a run will cost, known beforehand: its images, an endpoint's requests, and its time."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from PIL import Image

from arena_bench.audit.inputs import Inputs
from arena_bench.audit.resources import Resources, build_engine
from arena_bench.engine.spot_check import SpotCheck
from arena_bench.engine.store import StoredImage
from arena_bench.errors import RunError
from arena_bench.generators.base import Rejected
from arena_bench.model_kind import ModelKind
from arena_bench.protocol.early.waves import needs_of_a_pass
from arena_bench.protocol.observation import Missing, NeededScores, shots_of
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.works import Shot


@dataclass(frozen=True)
class Price:
    # The images that a pass is known to need, and those of them that the store lacks.
    shots: list[Shot]
    unstored: list[Shot]
    # Of a pass, stored or not. They differ where the rosters or an early stop decide.
    fewest: int
    most: int
    # The judge's, which come before any verdict.
    references: int
    # Stored images that are rendered again, to see that they still match.
    repeats: int

    @property
    def stored(self) -> int:
        return len(self.shots) - len(self.unstored)

    def to_render(self, images: int) -> int:
        return images - self.stored + self.repeats


def price_of(plan: Plan, resources: Resources | None) -> Price:
    """With no `resources`, the store is taken to be empty."""
    every_need = plan.needs_of(plan.cases())
    needs = needs_of_a_pass(plan) if plan.settings.early_stop else every_need
    shots = shots_of(needs)
    fewest, most = plan.unlisted_images()
    found: dict[Shot, StoredImage] = {}
    if resources:
        model, store = resources.generator.identity, resources.store
        found = {shot: one for shot in shots if (one := store.image_of(model, shot))}
    return Price(
        shots,
        [shot for shot in shots if shot not in found],
        len(shots) + fewest,
        len(shots_of(every_need)) + most,
        references=len(set(plan.references.of_every_artist())),
        repeats=_repeats(plan, resources, found, needs) if resources else 0,
    )


def _repeats(
    plan: Plan, resources: Resources, found: dict[Shot, StoredImage], needs: Sequence[NeededScores]
) -> int:
    """A dry run of the spot check, in which every stored image matches."""
    if not resources.generator.identity.vouched:
        return 0
    asked: list[Shot] = []

    def as_stored(shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        asked.extend(shots)
        return [resources.store.read(found[shot]) or Rejected("it is damaged") for shot in shots]

    SpotCheck(resources.store, plan.schedule.works.values()).trusted(found, needs, as_stored)
    return len(asked)


def seconds_an_image(inputs: Inputs, resources: Resources, shots: Sequence[Shot]) -> float:
    """Renders and scores the first batch of `shots`, which the store keeps for the run."""
    settings = inputs.settings
    left = shots[: settings.max_images]
    seconds: list[float] = []
    with closing(build_engine(inputs, resources, lambda *_: None)) as engine:
        engine.foresee(left)
        # A pipeline's first call is slow, and its batch size is known only once it is loaded.
        for _ in range(2 if ModelKind.of(settings.model) is ModelKind.DIFFUSERS else 1):
            size = resources.generator.batch_size
            batch, left = left[:size], left[size:]
            needs = [
                NeededScores(shot, metric, ()) for shot in batch for metric in settings.metrics
            ]
            answers = engine.observe(needs)
            valid = [
                n for n, one in zip(needs, answers, strict=True) if not isinstance(one, Missing)
            ]
            if needs and not valid:
                assert isinstance(answers[0], Missing)
                raise RunError(f"No image of the timed batch is valid: {answers[0].reason}.")
            each = len(settings.metrics)
            times = [engine.results.seconds(need) for need in valid]
            seconds = [rendering + each * scoring for rendering, scoring in times] or seconds
    return sum(seconds) / len(seconds)
