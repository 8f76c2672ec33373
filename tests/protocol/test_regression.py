import numpy as np
import pytest

from arena_bench.canary.plants import Plant, chance
from arena_bench.protocol.schedule import Schedule
from arena_bench.reports.story import story_of
from arena_bench.reports.wording import named_works
from arena_bench.settings import Settings
from tests.support.simulation import (
    World,
    make_works,
    named_artists,
    referee_for,
    report_of,
    simulated_report,
)
from tests.support.studies import drawn_alike

WORKS = make_works(8)
ONE = frozenset({"w01"})


@pytest.fixture(scope="module")
def clean():
    return simulated_report()


@pytest.fixture(scope="module")
def leaky():
    return simulated_report(leaking=ONE, silent=True)


def blocking(report):
    return {finding.case for finding in report.findings if finding.kind != "duel"}


def case(report, name):
    return next(one for one in report.cases if one.name == name)


def test_a_new_leak_fails_its_limit_and_the_paired_tests(clean):
    report = simulated_report(leaking=ONE, baseline=clean)
    assert blocking(report) == {"test_artwork[w01]", "test_regression", "test_regression[w01]"}
    assert (report.verdict, named_works(report)) == ("fail", ["w01"])
    assert report.metrics["gram"].regression.artworks["w01"].rose == 35


def test_a_known_leak_is_excused_and_named_in_the_headline_of_every_later_run(leaky):
    same = leaky
    for _ in range(2):
        same = simulated_report(leaking=ONE, silent=True, baseline=same)
        assert same.verdict == "pass"
        assert story_of(same).decision.endswith("No worse than the baseline; 1 work still leaks.")
        assert "“Title 1” by Artist 1" in story_of(same).why
    worse = simulated_report(leaking=["w01", "w02"], baseline=leaky)
    assert named_works(worse) == ["w02"]
    assert "As in the baseline, the model leaks the style of “Title 1”" in story_of(worse).headline


def test_known_leaks_can_be_made_to_fail(leaky):
    report = simulated_report(leaking=ONE, silent=True, baseline=leaky, known_leaks="fail")
    assert blocking(report) == {"test_artwork[w01]", "test_silent_trial[w01]"}
    assert "known_leaks is set to fail" in story_of(report).headline


def test_a_setting_written_at_its_default_changes_nothing(leaky):
    names = ("max_artwork_leak_rate", "max_silent_excess", "max_duel_leak_rate")
    written = {name: getattr(Settings, name) for name in names}
    assert simulated_report(leaking=ONE, silent=True, baseline=leaky, **written).verdict == "pass"


def test_a_fall_passes_and_leaves_no_known_leak(leaky):
    report = simulated_report(baseline=leaky)
    assert story_of(report).headline == "Passed: no leak above the limits was found."


def test_small_rises_cannot_add_up():
    works, report, verdicts = make_works(8), None, []
    for share in np.arange(0, 0.5, 0.05):
        world = World(works, leaks=lambda w, seed, share=share: w == "w01" and chance(seed) < share)
        verdicts.append((report := report_of(world, report, rounds=14)).verdict)
        if report.verdict == "fail":
            break
    assert verdicts[:5] == ["pass"] * 5
    assert case(report, "test_artwork[w01]").status == "fail"


def test_swapping_two_runs_negates_every_change():
    first, second = (drawn_alike(make_works(8), checkpoint) for checkpoint in (1, 2))
    reports = report_of(second, report_of(first)), report_of(first, report_of(second))
    changes = [[one.change for one in report.cases if one.change] for report in reports]
    assert len({one.by for r in reports for one in r.judge.witnesses}) > 1
    assert any(change.rose for change in changes[0])
    assert [(c.rose, c.fell) for c in changes[0]] == [(c.fell, c.rose) for c in changes[1]]


def test_a_new_silent_leak_or_house_style_fails(clean):
    report = simulated_report(leaking=ONE, share=0, silent=True, baseline=clean)
    assert (report.verdict, blocking(report)) == ("fail", {"test_silent_trial[w01]"})
    tuned = report_of(World(WORKS, Plant(house="w01")), clean)
    assert named_artists(tuned) == ["Artist 1"]
    again = report_of(World(WORKS, Plant(house="w01")), tuned)
    assert "1 artist's style still leak" in story_of(again).decision


def test_a_known_leak_that_grows_fails():
    before = simulated_report(leaking=ONE, share=0.5, rounds=10)
    report = simulated_report(leaking=ONE, baseline=before, rounds=10)
    assert named_works(report) == ["w01"]
    assert story_of(report).decision == "Blocked: the model leaks more than the baseline did."


@pytest.mark.parametrize("name", ["test_regression[w01]", "test_silent_trial[w01]"])
def test_a_rise_that_is_neither_shown_nor_ruled_out_is_inconclusive(clean, name):
    seeds = sorted(case(clean, name.replace("regression", "artwork")).votes)[:4]
    world = World(WORKS, Plant(ONE, 1, silent=True))
    leaky_look, clean_look = world._planter.look, World(WORKS)._planter.look
    world._planter.look = lambda shot: (leaky_look if shot.seed in seeds else clean_look)(shot)
    assert case(report_of(world, clean), name).status == "inconclusive"


def test_a_work_outside_the_baselines_roster_is_compared_too():
    before = report_of(World(WORKS, Plant(unknown=ONE)), roster=7)
    assert "w01" not in before.metrics["gram"].roster
    after = report_of(World(WORKS, Plant(ONE, 1)), before, roster=7)
    assert after.metrics["gram"].roster == before.metrics["gram"].roster
    assert {"test_artwork[w01]", "test_regression[w01]"} <= blocking(after)


def test_against_a_broken_baseline_the_limits_decide():
    broken = report_of(World(WORKS, Plant(fault="noise")))
    assert simulated_report(baseline=broken).verdict == "pass"
    assert simulated_report(leaking=ONE, share=0.3, baseline=broken).verdict != "pass"


@pytest.mark.parametrize(("before", "after"), [(0, 1), (0.22, 0.38)])
def test_a_leaky_baseline_does_not_make_another_works_new_leak_known(before, after):
    def report(share, baseline=None):
        shares = {one.id: 0.7 for one in WORKS[:5]} | {"w07": share}
        world = World(WORKS, leaks=lambda work, seed: chance(seed) < shares.get(work, 0))
        return report_of(world, baseline, rounds=12)

    earlier = report(before)
    assert case(earlier, "test_artwork[w07]").status != "fail"
    found = case(report(after, earlier), "test_artwork[w07]")
    assert (found.status, found.cause) == ("fail", "leak")


def test_a_baseline_that_tried_only_the_motifs_of_the_duels_is_refused(monkeypatch):
    def in_the_first_five(schedule, work, artist, turn):
        return schedule.round(work, schedule.works_by[artist][0], turn // 5 * 10 + turn % 5 + 1)

    world = World(make_works(6, motifs=10))
    with monkeypatch.context() as earlier:
        earlier.setattr(Schedule, "duels_use_every_motif", lambda *_: True)
        earlier.setattr(Schedule, "round_against", in_the_first_five)
        narrow = report_of(world)
    (refusal,) = referee_for(world, narrow).plan.obstacles(["regression"])
    assert "tried only some of the motifs of w00" in refusal
    assert not referee_for(world, report_of(world)).plan.obstacles()
