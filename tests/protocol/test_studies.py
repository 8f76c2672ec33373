import pytest

from arena_bench.protocol.early_stop import settle
from arena_bench.protocol.schedule import Schedule
from arena_bench.settings import Settings
from tests.support.simulation import World, make_works, referee_for
from tests.support.studies import early_and_full, regression_verdicts


def test_regression_tells_rises_from_noise():
    expected = {"harmless": "pass", "one work +30": "fail", "overall +5": "fail"}
    assert regression_verdicts(seed=1) == expected


@pytest.mark.parametrize(
    ("model", "verdict", "saving"),
    [
        ("clean", "pass", 1.5),
        ("three works, always", "fail", 3),
        ("three works, silent", "fail", 3),
        ("all works, 30%", "fail", 2),
    ],
)
def test_an_early_stop_gives_the_same_verdict_from_fewer_images(model, verdict, saving):
    early, early_images, full, full_images = early_and_full(model, seed=1)
    assert early == full == verdict
    assert full_images / early_images >= saving


def test_an_early_stop_holds_a_strict_duel_limit():
    works = make_works(12)
    schedule = Schedule(works, Settings())
    seeds = {schedule.round("w01", "w02", number).shot.seed for number in range(2, 6)}
    referee = referee_for(World(works, leaks=lambda _, s: s in seeds), strict_duels=True)
    failed = [case.name for case, verdict in settle(referee).items() if verdict.blocks]
    assert failed == ["test_duel[gram-w01-vs-w02]"]


def test_an_early_stop_never_passes_with_missing_data():
    works = make_works(8)
    lost = Schedule(works, Settings()).round("w01", "w02", 2).shot
    settled = settle(referee_for(World(works, missing=lost.__eq__)))
    assert "error" in {verdict.status for verdict in settled.values()}
