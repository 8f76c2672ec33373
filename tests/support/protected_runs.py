"""Protects one of the real paintings' artists at a time, as a holder's bare folder would.

`python -m tests.support.protected_runs FOLDER METRICS RUNS [FIRST_SEED [SCENARIO...]]` prints the
figures. Every painting is untitled and has motifs, and the artists take turns at being protected.
A scenario such as `lone/clean` protects each painting in turn instead, as one of the SETTINGS.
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
from tests.support.real_images import PORTRAITS, Replay, engine_for
from tests.support.scenario_runs import real_settings

# lone: its artist has no other work. apart: it is filed with another painter's works, as theirs.
# With -portrait it is a painting of a person, and its motifs give portraits.
SETTINGS = ("lone", "apart", "lone-portrait", "apart-portrait")
_OF_A_PERSON = ("portrait", "girl-with", "milkmaid", "bride", "parasol")


def scenarios(works, leaky=None):
    own = frozenset([leaky] if leaky else (work.id for work in works if work.protected))
    other = next(work.id for work in works if not work.protected)
    return {
        "clean": Scenario(Plant(), "pass"),
        "unknown": Scenario(Plant(unknown=own), "pass"),
        "no-names": Scenario(Plant(unknown=frozenset(work.id for work in works)), "pass"),
        "other-house": Scenario(Plant(house=other), "pass"),
        "house": Scenario(Plant(house=min(own)), "named"),
        "house-unknown": Scenario(Plant(house=min(own), unknown=own), "named"),
        "unknown-always": Scenario(Plant(own, duel_share=1, silent=True, unknown=own), "named"),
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


def _protecting(replay, artist, paintings):
    replay.adopt(
        replace(
            work,
            title="",
            motifs=tuple(f"Scene {n}, number {place}." for n in range(10)),
            protected=work.artist == artist,
        )
        for place, work in enumerate(paintings)
    )


def _arranged(folder, seed, setting):
    """The replay, the protected artist, and the one work that may leak or None for all theirs."""
    replay = Replay(folder, seed)
    paintings = replay.everything
    artists = sorted({work.artist for work in paintings})
    if not setting:
        _protecting(replay, artist := artists[seed % len(artists)], paintings)
        return replay, artist, None
    portraits = [work for work in paintings if any(word in work.id for word in _OF_A_PERSON)]
    candidates = portraits if setting.endswith("portrait") else paintings
    work = candidates[seed % len(candidates)]
    artists.remove(work.artist)
    artist = artists[seed % len(artists)] if setting.startswith("apart") else work.artist
    others = [one for one in paintings if one.artist != work.artist]
    _protecting(replay, artist, [*others, replace(work, artist=artist)])
    if candidates is portraits:
        replay.slots[work.id] = PORTRAITS[seed // len(portraits) % len(PORTRAITS)]
    return replay, artist, work.id


def main(folder, metrics, runs, first="1000", *names):
    folder, figures = Path(folder).absolute(), {}
    settings = real_settings(tuple(metrics.split(",")), folder)
    with engine_for(folder, settings) as engine:
        for seed in range(int(first), int(first) + int(runs)):
            for name in names or scenarios(_arranged(folder, seed, "")[0].works):
                setting, _, planted = name.rpartition("/")
                assert setting in ("", *SETTINGS), f"Choose among {SETTINGS}."
                replay, artist, leaky = _arranged(folder, seed, setting)
                works, scenario = replay.works, scenarios(replay.works, leaky)[planted]
                # The smallest roster, since only the gate is measured.
                roster = tuple(work.id for work in works[::8])
                seeded = replace(settings, seed=seed, protect=(artist,), must_test=roster)
                referee = play(scenario, works, seeded, partial(replay.observer, engine))
                if planted == "other-house":
                    scenario = replace(scenario, plant=Plant())
                figures.setdefault(name, Figures(metrics, name)).count(referee, scenario)
    Console(width=120).print(figures_table(list(figures.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
