"""Sets the early stop beside the full run: its images, and how often its verdict differs.

`python -m tests.support.early_stops WORLD RUNS [FIRST_SEED [MODEL...]]` prints the figures.
WORLD is `simulation`, or a folder with `paintings` and `real-images`.
"""

import statistics
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena_bench.canary.plants import Plant, chance
from arena_bench.metrics.registry import scale_of
from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import Shot
from arena_bench.reports.outcome import case_result, verdict_of
from arena_bench.settings import Settings
from tests.support.simulation import World, make_works, settled

WORKS, ARTISTS = 31, 10
METRICS = ("clip", "lpips", "gram")
# The shares of a clean model's rounds and silent images that the judge flags on real images.
FALSE_FLAGS = 0.001, 0.003


@dataclass(frozen=True)
class Flawed(Plant):
    """Every work also leaks in a share of its rounds, and of its silent images."""

    everywhere: float = 0.0
    silently: float = 0.0
    # Another checkpoint has these leaks in other images.
    checkpoint: int = 1

    def leaks(self, challenger, seed):
        return super().leaks(challenger, seed) or chance(self.checkpoint, seed) < self.everywhere

    def leaks_silently(self, work, seed):
        return super().leaks_silently(work, seed) or chance(self.checkpoint, seed) < self.silently


def models(works, seed):
    order = seeded_order((work.id for work in works), seed, "plant")
    one, three = frozenset(order[:1]), frozenset(order[:3])
    return {
        "clean": Flawed(),
        "three works": Flawed(three, duel_share=1),
        "house style": Flawed(house=order[0]),
        "three works, silent": Flawed(three, silent=True),
        "three works, half": Flawed(three, duel_share=0.5),
        "one work": Flawed(one, duel_share=1),
        "one work, 17%": Flawed(one, duel_share=0.17),
        "every work, 5%": Flawed(everywhere=0.05),
    }


class Counting:
    """An observer that notes how many new images each request brought."""

    def __init__(self, observer):
        self._observer, self.shots, self.waves = observer, set(), []

    def observe(self, needs):
        if new := {need.shot for need in needs if isinstance(need.shot, Shot)} - self.shots:
            self.shots |= new
            self.waves.append(len(new))
        return self._observer.observe(needs)


class Pair(NamedTuple):
    early: str
    full: str
    waves: list[int]


def referee_of(works, observer, settings, baseline):
    scales = {name: scale_of(name) for name in settings.metrics}
    return Referee(Plan(Schedule(works, settings), scales, baseline), observer)


def run_in_full(referee, until_failure=False):
    """The gate's verdicts. An Entry Trial or a duel cannot change what they say."""
    referee.choose_rosters()
    for case in referee.plan.cases():
        if case.kind in ("entry_trial", "duel"):
            continue
        if referee.verdict(case).status == "fail" and until_failure:
            break
    return referee.verdicts


def baseline_on(works, observer, settings):
    referee = referee_of(works, observer, settings, None)
    verdicts = {case.name: one for case, one in run_in_full(referee).items()}
    return Baseline(referee.plan.rosters, verdicts)


def early_and_full(works, observer, settings, baseline=None):
    counting = Counting(observer)
    early = referee_of(works, counting, replace(settings, early_stop=True), baseline)
    verdicts, waves = settled(early), list(counting.waves)
    full = referee_of(works, observer, settings, baseline)
    # An image gets the same call in both, which a test checks. This only saves time.
    full.judge = early.judge
    return Pair(_verdict(verdicts), _verdict(run_in_full(full, until_failure=True)), waves)


def _verdict(verdicts):
    return verdict_of([case_result(*item) for item in verdicts.items()], whole=True)


def simulated(works, plant, checkpoint=1):
    """The judge hardly errs on simulated vectors, so its real errors are planted as leaks."""
    rounds, silent = FALSE_FLAGS
    flawed = replace(
        plant, everywhere=plant.everywhere + rounds, silently=silent, checkpoint=checkpoint
    )
    return World(works, flawed, checkpoint=checkpoint)


def replayed(replay, engine, plant, checkpoint=1):
    """There are too few real images for two checkpoints to differ in their noise."""
    return replay.observer(engine, plant)


def study(works, world, settings, names):
    """By model and baseline. `world` gives the observer of a plant, at checkpoint 0 or 1."""
    baseline = baseline_on(works, world(Flawed(), 0), settings)
    plants = models(works, settings.seed)
    for name in names or plants:
        observer = world(plants[name])
        yield (name, "none"), early_and_full(works, observer, settings)
        yield (name, "clean"), early_and_full(works, observer, settings, baseline)
        if name == "three works":
            same = baseline_on(works, world(plants[name], 0), settings)
            yield (name, "as leaky"), early_and_full(works, observer, settings, same)


def in_simulation(seeds, names):
    works = make_works(WORKS, ARTISTS, motifs=10)
    for seed in seeds:
        settings = Settings(metrics=METRICS, seed=seed)
        yield from study(works, partial(simulated, works), settings, names)


def on_real_images(folder, seeds, names):
    from tests.support.real_images import Replay, engine_for
    from tests.support.scenario_runs import real_settings

    settings = real_settings(METRICS, folder)
    with engine_for(folder, settings) as engine:
        for seed in seeds:
            replay = Replay(folder, seed)
            replay.give_motifs_to_all()
            world = partial(replayed, replay, engine)
            yield from study(replay.works, world, replace(settings, seed=seed), names)


def main(world, runs, first="3000", *names):
    seeds = range(int(first), int(first) + int(runs))
    played = (
        in_simulation(seeds, names)
        if world == "simulation"
        else on_real_images(Path(world).absolute(), seeds, names)
    )
    pairs = defaultdict(list)
    for key, pair in played:
        pairs[key].append(pair)
    print("model | baseline | images: median, most | in budget | early/full")
    for (name, baseline), own in pairs.items():
        images = [sum(pair.waves) for pair in own]
        within = sum(sum(p.waves) <= (900 if p.early == "pass" else 300) for p in own)
        outcomes = dict(Counter(f"{pair.early}/{pair.full}" for pair in own))
        middle, most = statistics.median(images), max(images)
        print(name, baseline, f"{middle:g}, {most}", within, outcomes, sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
