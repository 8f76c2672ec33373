"""One audit: the protocol's referee, fed by the engine."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Self

from arena_bench.audit.inputs import Inputs, read_inputs
from arena_bench.audit.resources import (
    GeneratorOpener,
    artwork_records,
    build_engine,
    open_resources,
)
from arena_bench.engine.engine import Progress
from arena_bench.errors import Problems
from arena_bench.generators.registry import open_generator
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import KINDS, kind_named
from arena_bench.protocol.early.waves import settle
from arena_bench.protocol.kind import needs_ahead
from arena_bench.protocol.observation import ImageCapError
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.works import Shot, View
from arena_bench.settings import Settings


def open_audit(
    settings: Settings,
    problems: Problems | None = None,
    opener: GeneratorOpener = open_generator,
    progress: Progress = lambda done, total: None,
) -> Audit:
    """Use it in a `with`. Raises one InputError, with `problems` and all that it finds."""
    problems = problems or Problems()
    return Audit(read_inputs(settings, problems), problems, opener=opener, progress=progress)


class Audit:
    def __init__(
        self,
        inputs: Inputs,
        problems: Problems,
        kinds: Iterable[str] = KINDS,
        opener: GeneratorOpener = open_generator,
        progress: Progress = lambda done, total: None,
    ) -> None:
        """Checks all that cases of these kinds need, and downloads it. Nothing is rendered."""
        problems.add(*inputs.obstacles(kinds))
        resources = open_resources(inputs, problems, opener)
        problems.raise_any()
        assert resources is not None
        assert inputs.plan is not None
        self.inputs, self.resources = inputs, resources
        self.settings, self.plan = inputs.settings, inputs.plan
        self.artworks, self.baseline = inputs.artworks, inputs.baseline
        self.generator, self.metrics = resources.generator, resources.metrics
        self.originals, self.store = resources.originals, resources.store
        self.artwork_records = artwork_records(inputs, resources.originals)
        self.engine = build_engine(inputs, resources, progress)
        self.observe, self.adopt = self.engine.observe, self.engine.adopt
        self.referee = Referee(self.plan, self.engine)
        # With an early stop, the only verdicts that the run gives.
        self.settled: dict[Case, Verdict] | None = None
        self._owners: Counter[Shot | View] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.close()

    @property
    def is_capped(self) -> bool:
        """Whether it has wanted more than `max_images`."""
        return self.engine.is_capped

    def choose_rosters(self) -> None:
        """Holds the Entry Trials if the collection is larger than the roster."""
        if not self.plan.awaits_entry_trials:
            return
        with suppress(ImageCapError):
            self.referee.choose_rosters()
        problems = Problems()
        problems.add(*self.plan.obstacles())
        problems.raise_any()

    def start(self, cases: Sequence[Case]) -> None:
        """Sets the engine to work on what these cases need."""
        for case in cases:
            self._owners.update({need.shot for need in self.plan.own_needs(case)})
        if self.settings.early_stop and not self.left_out(cases):
            self.settled = {}
            with suppress(ImageCapError):
                for verdicts in settle(self.referee):
                    self.settled = verdicts
        elif not self.is_capped:
            self.engine.plan(needs_ahead(self.plan, cases))

    def left_out(self, cases: Iterable[Case]) -> list[str]:
        """The names of the gate's cases that are not among these."""
        given = set(cases)
        names = [case.name for case in self.plan.cases() if case not in given]
        return [*names, "test_duel[...]"] if self.plan.awaits_entry_trials else names

    def verdict(self, case: Case) -> Verdict | None:
        """None for a case that an early stop did not need, or whose images lie past the cap."""
        if self.settled is not None:
            return self.settled.get(case)
        # A kind that streams would go through all of its images again for each case.
        if self.is_capped and kind_named(case.kind).streams:
            return None
        with suppress(ImageCapError):
            return self.referee.verdict(case)
        return None

    def seconds(self, case: Case) -> float:
        """An image that serves several cases counts for each in equal parts."""
        times = {need: self.engine.results.seconds(need) for need in self.plan.own_needs(case)}
        rendering = {need.shot: seconds for need, (seconds, _) in times.items()}
        shares = (seconds / max(1, self._owners[shot]) for shot, seconds in rendering.items())
        return sum(shares) + sum(scoring for _, scoring in times.values())

    def image_counts(self, case: Case | None = None) -> tuple[int, int]:
        """The images generated and those reused, of one case or of the whole run."""
        if case is None:
            return self.engine.results.counts()
        shots = {need.shot for need in self.plan.own_needs(case)}
        generated = len(shots & self.engine.results.generated)
        return generated, len(shots) - generated

    def runtimes(self) -> list[dict[str, str]]:
        return self.engine.results.runtimes()

    def engine_notes(self) -> Iterator[str]:
        """What a reader should know about the rendering and the store."""
        if self.engine.results.index.was_rebuilt:
            yield "The store's score index was damaged. It was rebuilt from the stored images."
        yield from self.engine.notes
        if self.engine.spot_check:
            yield from self.engine.spot_check.notes()
