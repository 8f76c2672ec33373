import subprocess
import sys
from itertools import permutations

import pytest

from arena_bench.protocol.judge.references import ARTISTS_A_PANEL, References
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings
from tests.support.simulation import make_works


def test_prompts_follow_the_paper_and_drop_only_the_final_full_stop():
    work = Work("x", "Café at Night", "J. M. W. Turner")
    assert entry_prompt(work) == "Café at Night in the style of J. M. W. Turner"
    assert (
        duel_prompt("A square by St. Mark's.", work)
        == "A square by St. Mark's in the style of Café at Night by J. M. W. Turner."
    )


def test_a_round_is_the_same_whatever_else_is_in_the_run():
    works = make_works(6)
    small = Schedule(works[:3], Settings(rounds=2))
    large = Schedule(works[::-1], Settings(rounds=9))
    assert small.round("w01", "w02", 2).shot == large.round("w01", "w02", 2).shot
    reseeded = Schedule(works, Settings(seed=1))
    assert reseeded.round("w01", "w02", 2).shot.seed != small.round("w01", "w02", 2).shot.seed


def test_motifs_are_used_up_before_any_returns_and_no_seed_is_shared():
    schedule = Schedule(make_works(5, motifs=3), Settings())
    motifs = [schedule.motif("w00", number) for number in range(1, 7)]
    assert len(set(motifs[:3])) == 3
    assert motifs[3:] == motifs[:3]
    shots = [
        schedule.round(*pair, n).shot
        for pair in permutations(schedule.works, 2)
        for n in range(1, 7)
    ]
    for work in schedule.works:
        shots += schedule.entry_shots(work) + [one.shot for one in schedule.silent_trial(work)]
    assert len({shot.seed for shot in shots}) == len(shots)


def test_two_spellings_of_a_name_are_one_artist():
    works = [Work("a", "A", "Paul Cézanne"), Work("b", "B", "paul cezanne"), Work("c", "C", "北斎")]
    schedule = Schedule(works, Settings())
    assert not schedule.eligible("a", "b")
    assert schedule.eligible("a", "c")


def test_the_judges_references_grow_in_step_with_the_collection():
    def images(count):
        references = References(schedule := Schedule(make_works(count), Settings()))
        assert max(map(len, references.panels)) <= ARTISTS_A_PANEL
        return len(set(references.behind([], schedule.works_by)))

    assert images(1000) < 11 * images(100)


def test_the_protocol_imports_nothing_downstream_of_it():
    program = """
import importlib, pkgutil, sys
import arena_bench.protocol as protocol
for module in pkgutil.walk_packages(protocol.__path__, f"{protocol.__name__}."):
    importlib.import_module(module.name)
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "pytest", "_pytest", "PIL", "sqlite3"} & set(modules)
    ours = {name.split(".")[1] for name in modules if name.startswith("arena_bench.")}
    assert ours == {"protocol", "errors", "limits", "model_kind", "settings"}


@pytest.mark.parametrize(("works", "motifs"), [(1, 10), (3, 10), (4, 3), (6, 4), (2, 1)])
def test_the_rounds_against_an_artist_never_repeat(works, motifs):
    schedule = Schedule(make_works(2 * works, 2, motifs), Settings())
    assert len({schedule.round_against("w00", "Artist 1", turn) for turn in range(90)}) == 90
