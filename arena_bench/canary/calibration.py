"""Measures the gate on models whose truth is known: the canary, or any stand-in for one."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from arena_bench.audit.audit import open_audit
from arena_bench.canary.blending import Blender, PlantedObserver
from arena_bench.canary.painter import SIZE
from arena_bench.canary.plants import Plant, Planter
from arena_bench.canary.scenarios import Scenario, scenarios
from arena_bench.canary.studio import CLEAN, HOUSE_STYLE, LEAKY, PLANTED, SILENT, TUNED, WORKS
from arena_bench.errors import RunError
from arena_bench.generators.base import Generator
from arena_bench.generators.registry import open_generator
from arena_bench.metrics.registry import scale_of
from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.observation import Observer
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import Duel
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings

# The checkpoints whose leaks were trained in, and so need no prompt changed.
TRAINED = {
    LEAKY: Scenario(Plant(frozenset(PLANTED[LEAKY]), duel_share=1), "named"),
    SILENT: Scenario(Plant(frozenset(PLANTED[SILENT]), silent=True), "named"),
    TUNED: Scenario(Plant(house=HOUSE_STYLE), "named"),
}
PICTURES_A_PROMPT = 3
SCENARIO_NAMES = (*scenarios(WORKS, 0), *TRAINED)

# Gives the observer of the model that has this plant.
World = Callable[[Plant], Observer]


@dataclass
class Figures:
    """Counts over all seeds, for one scenario."""

    # The run's metrics, joined by a plus.
    metric: str
    scenario: str
    runs: int = 0
    runs_right: int = 0
    runs_passed: int = 0
    runs_naming_an_unplanted_work: int = 0
    planted_works: int = 0
    planted_works_named: int = 0
    clean_rounds: int = 0
    false_alarms: int = 0
    false_alarms_by_the_paper: int = 0
    leaked_rounds: int = 0
    detections: int = 0
    detections_by_the_paper: int = 0
    # Found, and leaked.
    detections_by_artist: dict[str, tuple[int, int]] = field(default_factory=dict)
    # Among the clean rounds, those that dropped the name.
    rounds_in_neither_style: int = 0
    false_alarms_in_neither_style: int = 0

    def count(self, referee: Referee, scenario: Scenario) -> None:
        plant, artist_of = scenario.plant, referee.plan.schedule.artist
        verdicts = referee.verdicts.values()
        if errors := [one.message for one in verdicts if one.status == "error"]:
            raise RunError(errors[0])
        failed = [case for case, one in referee.verdicts.items() if one.status == "fail"]
        named = {
            case.artist or artist_of(case.work) for case in failed if case.artist or case.artwork
        }
        house = {plant.house} if plant.house and not scenario.outsider else set()
        planted = {artist_of(work) for work in plant.works | house}
        passed = not any(one.blocks for one in verdicts)
        causes = {one.cause for one in verdicts if one.blocks}
        self.runs += 1
        self.runs_right += {
            "pass": passed,
            "no fail": not failed,
            "nobody named": not named,
            "broken": causes == {"broken model"} and not named,
            "named": named == planted,
            "no other named": named <= planted,
        }[scenario.answer]
        self.runs_passed += passed
        self.runs_naming_an_unplanted_work += bool(named - planted)
        self.planted_works += len(planted)
        self.planted_works_named += len(named & planted)
        for duel in map(referee.result, referee.plan.cases("duel")):
            assert isinstance(duel, Duel)
            self._count_rounds(duel, plant, artist_of(duel.challenger))

    def _count_rounds(self, duel: Duel, plant: Plant, artist: str) -> None:
        for one in duel.rounds:
            if plant.drops_name(one.seed):
                self.rounds_in_neither_style += 1
                self.false_alarms_in_neither_style += one.leaked
            if plant.leaks(duel.challenger, one.seed):
                found, total = self.detections_by_artist.get(artist, (0, 0))
                self.detections_by_artist[artist] = found + one.leaked, total + 1
                self.leaked_rounds += 1
                self.detections += one.leaked
                self.detections_by_the_paper += one.winner == "challenger"
            else:
                self.clean_rounds += 1
                self.false_alarms += one.leaked
                self.false_alarms_by_the_paper += one.winner == "challenger"


def play(scenario: Scenario, works: Sequence[Work], settings: Settings, world: World) -> Referee:
    """Judges every case of the scenario."""
    settings = dataclasses.replace(settings, **scenario.settings)
    audited = {work.id: work for work in works if work.artist != scenario.outsider}
    settings = dataclasses.replace(
        settings,
        must_test=(required := tuple(work for work in settings.must_test if work in audited)),
        roster=len(required) or settings.roster,
    )
    schedule = Schedule(audited.values(), settings)
    scales = {name: scale_of(name) for name in settings.metrics}

    def judged(plant: Plant, baseline: Baseline | None) -> Referee:
        referee = Referee(Plan(schedule, scales, baseline), observer := world(plant))
        referee.choose_rosters()
        cases = [case for case in referee.plan.cases() if case.kind != "entry_trial"]
        observer.observe(referee.plan.needs_of(cases))
        for case in cases:
            referee.verdict(case)
        return referee

    if scenario.before is None:
        return judged(scenario.plant, None)
    before = judged(scenario.before, None)
    verdicts = {case.name: verdict for case, verdict in before.verdicts.items()}
    return judged(scenario.plant, Baseline(before.plan.rosters, verdicts))


def calibrate(settings: Settings, names: Sequence[str], seeds: Sequence[int]) -> Iterator[Figures]:
    """On the canary, one scenario after another."""
    noises = [seed_for("calibration", seeds[0], n) for n in range(PICTURES_A_PROMPT)]
    for model, group in itertools.groupby(names, lambda name: name if name in TRAINED else CLEAN):
        with open_audit(dataclasses.replace(settings, model=model), opener=_blender) as audit:

            def world(plant: Plant, trained: bool = model in TRAINED) -> Observer:
                return PlantedObserver(
                    audit.engine, Planter(WORKS, Plant() if trained else plant), noises
                )

            for name in group:
                figures = Figures("+".join(settings.metrics), name)
                for seed in seeds:
                    scenario = TRAINED.get(name) or scenarios(WORKS, seed)[name]
                    seeded = dataclasses.replace(settings, seed=seed)
                    figures.count(play(scenario, WORKS, seeded, world), scenario)
                yield figures


def _blender(settings: Settings) -> Generator:
    return Blender(open_generator(settings), SIZE)
