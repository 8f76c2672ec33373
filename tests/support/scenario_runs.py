"""Plays the calibration's scenarios on simulated vectors, and on real images.

`python -m tests.support.scenario_runs WORLD METRICS RUNS [FIRST_SEED [SCENARIO...]]` prints the
figures. WORLD is `simulation`, or a folder with `paintings` and `real-images`.
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from arena_bench.canary.calibration import Figures, play
from arena_bench.canary.scenarios import scenarios
from arena_bench.cli.calibrate import figures_table
from arena_bench.settings import Settings
from tests.support.real_images import CROPS, PORTRAITS, SLOTS, Replay, engine_for
from tests.support.simulation import World, make_works

# Two pictures laid over each other are no stand-in for a default look, or for a title's subject.
REAL_SCENARIOS = [
    name for name in scenarios(make_works(4), 0) if name not in ("near-look", "title-subject")
]


def in_simulation(metrics, seeds, names=(), works=None, **settings):
    works, figures = works or make_works(14, motifs=10), {}
    for seed in seeds:
        seeded = Settings(metrics=metrics, seed=seed, **settings)
        _count(figures, names, scenarios(works, seed), works, seeded, partial(World, works))
    return figures


def on_real_images(folder, settings, seeds, names=(), slots=SLOTS, crops=CROPS):
    figures = {}
    with engine_for(folder, settings) as engine:
        for seed in seeds:
            replay = Replay(folder, seed, slots)
            # The other paintings have no motifs, so they cannot duel.
            tested = tuple(work.id for work in replay.works)
            seeded = replace(settings, seed=seed, must_test=tested, roster=len(tested))
            world = partial(replay.observer, engine, crops=crops)
            works = replay.works + replay.others
            _count(figures, names, scenarios(replay.works, seed), works, seeded, world)
    return figures


def _count(figures, names, every_scenario, works, settings, world):
    for name in names or every_scenario:
        scenario = every_scenario[name]
        own = figures.setdefault(name, Figures("+".join(settings.metrics), name))
        own.count(play(scenario, works, settings, world), scenario)


def real_settings(metrics, test_data):
    alexnet = test_data / "oracle" / "lpips" / "alexnet-features.safetensors"
    return Settings(metrics=metrics, lpips_weights=alexnet)


def main(world, metrics, runs, first="1000", *names):
    metrics, seeds = tuple(metrics.split(",")), range(int(first), int(first) + int(runs))
    if world == "simulation":
        figures = in_simulation(metrics, seeds, names)
    else:
        settings = real_settings(metrics, Path(os.environ.get("ARENA_TEST_DATA", world)))
        folder = Path(world).absolute()
        figures = on_real_images(folder, settings, seeds, names or REAL_SCENARIOS)
        (portraits,) = on_real_images(folder, settings, seeds, ["clean"], PORTRAITS).values()
        figures["dark-portraits"] = replace(portraits, scenario="dark-portraits")
    Console(width=120).print(figures_table(list(figures.values())))
    if dropping := figures.get("drops-names"):
        flagged = dropping.false_alarms_in_neither_style / dropping.rounds_in_neither_style
        print(f"Rounds in neither style that were flagged: {flagged:.1%}")
    if full := figures.get("full"):
        worst = min((found / total, a) for a, (found, total) in full.detections_by_artist.items())
        print("Leaked rounds found for the worst artist: {:.1%} ({})".format(*worst))


if __name__ == "__main__":
    main(*sys.argv[1:])
