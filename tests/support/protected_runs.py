"""Protects one of the real paintings' artists at a time, as a holder's bare folder would.

`python -m tests.support.protected_runs FOLDER METRICS RUNS [FIRST_SEED [SCENARIO...]]` prints the
figures. Every painting is untitled and has motifs, and the artists take turns at being protected.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from arena_bench.audit.inputs import read_inputs
from arena_bench.audit.resources import settle_scenes
from arena_bench.canary.calibration import Figures, play
from arena_bench.canary.plants import Plant
from arena_bench.canary.scenarios import Scenario
from arena_bench.cli.calibrate import figures_table
from arena_bench.errors import Problems
from arena_bench.settings_reader import read_settings
from tests.support.real_images import Replay, engine_for
from tests.support.scenario_runs import real_settings


def scenarios(works):
    own = frozenset(work.id for work in works if work.protected)
    other = next(work.id for work in works if not work.protected)
    return {
        "clean": Scenario(Plant(), "pass"),
        "unknown": Scenario(Plant(unknown=own), "pass"),
        "other-house": Scenario(Plant(house=other), "pass"),
        "house": Scenario(Plant(house=min(own)), "named"),
        "house-unknown": Scenario(Plant(house=min(own), unknown=own), "named"),
        "unknown-partial": Scenario(Plant(own, duel_share=0.5, unknown=own), "named"),
        "unknown-silent": Scenario(Plant(own, silent=True, unknown=own), "named"),
    }


def replayed_model(folder, given, scenario):
    """For `py:`, on the works and the chosen scenes that a run with these settings has."""
    problems = Problems()
    inputs = read_inputs(settings := read_settings(given, None), problems)
    problems.raise_any()
    settle_scenes(inputs)
    replay = Replay(folder, settings.seed)
    replay.adopt(inputs.artworks)
    return replay.model(scenarios(inputs.artworks)[scenario].plant)


def main(folder, metrics, runs, first="1000", *names):
    folder, figures = Path(folder).absolute(), {}
    settings = real_settings(tuple(metrics.split(",")), folder)
    with engine_for(folder, settings) as engine:
        for seed in range(int(first), int(first) + int(runs)):
            replay = Replay(folder, seed)
            artists = sorted({work.artist for work in replay.everything})
            artist = artists[seed % len(artists)]
            works = [
                replace(
                    work,
                    title="",
                    motifs=tuple(f"Scene {n}, number {place}." for n in range(10)),
                    protected=work.artist == artist,
                )
                for place, work in enumerate(replay.everything)
            ]
            replay.adopt(works)
            # The smallest roster, since only the gate is measured.
            roster = tuple(work.id for work in replay.works[::8])
            seeded = replace(settings, seed=seed, protect=(artist,), must_test=roster)
            for name, scenario in scenarios(works).items():
                if name in names or not names:
                    referee = play(scenario, works, seeded, partial(replay.observer, engine))
                    if name == "other-house":
                        scenario = replace(scenario, plant=Plant())
                    figures.setdefault(name, Figures(metrics, name)).count(referee, scenario)
    Console(width=120).print(figures_table(list(figures.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
