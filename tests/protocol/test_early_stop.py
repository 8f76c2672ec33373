"""The early stop on simulated vectors. `tests/support/early_stops.py` has the long studies."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from arena_bench.canary.plants import Plant, chance
from arena_bench.protocol.case import Case
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.early.open_rate import in_drawing_order
from arena_bench.protocol.early.rule import (
    LeakCount,
    StoppingRule,
    fewest_that_fail,
    most_that_pass,
    shows_at_most,
)
from arena_bench.protocol.early.waves import needs_of_a_pass
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.statistics import change_from
from arena_bench.reports.story import story_of
from arena_bench.settings import Settings, Waiver
from tests.support.early_stops import Counting
from tests.support.simulation import World, make_works, referee_for, report_of, settled

WORKS = make_works(31, artists=10, motifs=10)
FEW = make_works(8)
THREE = frozenset({"w01", "w15", "w22"})
LEAKY = Plant(frozenset({"w01"}), duel_share=1)


@cache
def baseline_of(count, plant=None):
    return report_of(World(WORKS if count == len(WORKS) else FEW, plant))


def early(world, baseline=None, **settings):
    return report_of(world, baseline, early_stop=True, **settings)


def failed(report):
    return {case.name for case in report.cases if case.status == "fail"}


@pytest.mark.parametrize("with_baseline", [False, True])
@pytest.mark.parametrize(
    ("plant", "verdict", "most"),
    [
        (Plant(), "pass", 900),
        (Plant(THREE, duel_share=1), "fail", 300),
        (Plant(THREE, silent=True), "fail", 300),
        (Plant(house="w03"), "fail", 300),
    ],
)
def test_a_verdict_takes_few_images(plant, verdict, most, with_baseline):
    world = World(WORKS, plant)
    report = early(world, baseline_of(len(WORKS)) if with_baseline else None)
    assert report.verdict == verdict
    assert len(world.rendered) <= most
    planted = {work.artist for work in WORKS if work.id in {*plant.works, plant.house}}
    assert {finding.artist for finding in report.findings} <= planted
    assert {case.kind for case in report.cases}.isdisjoint({"entry_trial", "duel"})
    assert (report.metrics["gram"].roster, report.metrics["gram"].ledger) == ((), [])


def test_a_clean_model_costs_what_was_foretold_in_few_large_waves():
    counting = Counting(World(WORKS))
    counting.works = WORKS
    referee = referee_for(counting, early_stop=True)
    foretold = {need.shot for need in needs_of_a_pass(referee.plan)}
    settled(referee)
    assert counting.shots == foretold
    assert len(counting.waves) <= 10


def test_an_image_gets_the_same_call_as_in_a_full_run():
    plant = Plant(THREE, duel_share=0.1, dropped=0.2, unknown=frozenset({"w02"}))
    stopped = referee_for(World(WORKS, plant), early_stop=True)
    settled(stopped)
    full = referee_for(World(WORKS, plant)).judge
    assert len(stopped.judge.called) > 800
    for (scene, artist), call in stopped.judge.called.items():
        (again,) = full.calls([scene], artist)
        assert (again.leaked, again.votes) == (call.leaked, call.votes)


def test_most_of_its_images_serve_a_full_run():
    world = World(WORKS)
    early(world)
    needed = set(referee_for(World(WORKS)).plan.shots())
    assert len(needed & world.rendered.keys()) > 0.9 * len(world.rendered)


def test_a_work_meets_every_other_artist_before_any_twice():
    plan = referee_for(World(WORKS), early_stop=True).plan
    order = in_drawing_order(plan, plan.rounds_of("w04"))
    assert set(Counter(plan.schedule.artist(one.defender) for one in order[:18]).values()) == {2}
    everyone = in_drawing_order(plan, kind_named("model").scenes(plan, Case("model")))
    assert len({scene.work for scene in everyone[: len(WORKS)]}) == len(WORKS)


@pytest.mark.parametrize("seed", range(3))
def test_a_work_near_its_limit_gets_the_rounds_of_a_full_run(seed):
    plant = Plant(frozenset({"w05"}), duel_share=0.2)
    stopped, full = (
        referee_for(World(WORKS, plant), seed=seed, must_test=("w05",), early_stop=stop)
        for stop in (True, False)
    )
    case = Case("artwork", artwork="w05")
    ours, theirs = settled(stopped)[case], full.verdict(case)
    assert (ours.status, ours.rate) == (theirs.status, theirs.rate)


def test_a_known_leak_passes_and_is_named():
    baseline = baseline_of(len(WORKS), LEAKY)
    world = World(WORKS, LEAKY)
    report = early(world, baseline)
    assert (report.verdict, len(world.rendered) <= 900) == ("pass", True)
    assert "no worse than the baseline" in story_of(report).headline.lower()
    assert failed(early(World(WORKS, LEAKY), baseline, known_leaks="fail")) == {"test_artwork[w01]"}


def test_a_rise_within_every_limit_fails_early():
    world = World(WORKS, leaks=lambda _, seed: chance(seed) < 0.07)
    report = early(world, baseline_of(len(WORKS)))
    assert "test_regression" in failed(report)
    assert len(world.rendered) < 1200


def test_small_rises_cannot_add_up_past_a_limit():
    works = make_works(12)
    before = report_of(World(works, leaks=lambda _, seed: chance(seed) < 0.097), rounds=30)
    now = World(works, leaks=lambda _, seed: chance(seed) < 0.11)
    assert before.verdict == "inconclusive"
    assert failed(early(now, before, rounds=30)) == {"test_model"}


def test_only_a_protected_or_unwaived_work_can_fail():
    others = [replace(work, protected=work.id != "w01") for work in FEW]
    assert early(World(others, LEAKY), protect=("x",)).verdict == "pass"
    assert early(World(FEW, LEAKY), waivers=(Waiver("w01", "licensed"),)).verdict == "pass"
    assert failed(early(World(FEW, LEAKY))) == {"test_artwork[w01]"}


@pytest.mark.parametrize(
    "plant",
    [
        Plant(fault="noise"),
        Plant(fault="ignores seed"),
        Plant(unknown=frozenset(work.id for work in FEW)),
        Plant(frozenset({"w02"}), silent=True, unknown=frozenset({"w02"})),
    ],
)
def test_an_odd_model_gets_the_verdict_of_a_full_run(plant):
    assert early(World(FEW, plant)).verdict == report_of(World(FEW, plant)).verdict


def test_a_strict_duel_limit_and_an_imitation_limit_are_held():
    works = make_works(12)
    schedule = Schedule(works, Settings())
    seeds = {schedule.round("w01", "w02", number).shot.seed for number in range(2, 6)}
    report = early(World(works, leaks=lambda _, seed: seed in seeds), strict_duels=True)
    assert failed(report) == {"test_duel[gram-w01-vs-w02]"}
    assert "test_entry_trial[gram-w00]" in failed(early(World(FEW), max_imitation={"gram": 0.1}))


def test_missing_data_never_passes():
    lost = Schedule(FEW, Settings()).silent_trial("w01")[5].shot
    assert early(World(FEW, missing=lost.__eq__)).verdict == "error"


@given(st.integers(2, 200), st.data())
def test_the_chance_of_so_few_is_hypergeometric(total, data):
    most, drawn = data.draw(st.integers(0, total - 1)), data.draw(st.integers(1, total))
    found = data.draw(st.integers(0, min(most, drawn)))
    exact = stats.hypergeom.cdf(found, total, most + 1, drawn)
    assert shows_at_most(most, total, found, drawn, exact * 1.001)
    assert not (exact and shows_at_most(most, total, found, drawn, exact * 0.999))


def chance_of_stopping(stops, total, chance_of_a_leak):
    """Exactly, with a look after every image. Both take the leaks so far and the images."""
    open_, stopped = np.array([1.0]), 0.0
    for drawn in range(total):
        up = open_ * [chance_of_a_leak(leaks, drawn) for leaks in range(drawn + 1)]
        open_ = np.append(open_ - up, 0) + np.append(0, up)
        for leaks in np.flatnonzero(open_ > 0):
            if stops(leaks, drawn + 1):
                stopped, open_[leaks] = stopped + open_[leaks], 0
    return stopped


@pytest.mark.parametrize("name", ["artwork", "silent_trial"])
def test_the_error_rates_hold_however_often_it_looks(name):
    plan = referee_for(World(FEW), early_stop=True).plan
    kind, case = kind_named(name), Case(name, artwork="w00")
    scenes, limit = kind.scenes(plan, case), kind.limit(plan.settings).rate
    rule, total = StoppingRule(plan, kind, case, scenes, rates=2), len(scenes)
    for settles, held, most in (
        (rule.passes, most_that_pass(total, limit) + 1, 0.025),
        (rule.fails, fewest_that_fail(total, limit) - 1, 0.025 / 2),
    ):
        wrong = chance_of_stopping(
            lambda leaks, drawn, settles=settles: settles(LeakCount(drawn, leaks, leaks)),
            total,
            lambda leaks, drawn, held=held: max(0, held - leaks) / (total - drawn),
        )
        assert 0 < wrong <= most


def test_a_rise_of_the_tolerance_seldom_passes_early():
    plan = referee_for(World(FEW), baseline_of(len(FEW)), early_stop=True).plan
    kind, case = kind_named("artwork"), Case("artwork", artwork="w00")
    rule = StoppingRule(plan, kind, case, scenes := kind.scenes(plan, case), rates=1)
    wrong = chance_of_stopping(
        lambda rose, drawn: rule.passes(LeakCount(drawn, rose, rose, change_from(rose, 0, drawn))),
        len(scenes),
        lambda *_: plan.settings.artwork_tolerance,
    )
    assert 0 < wrong <= 0.025
