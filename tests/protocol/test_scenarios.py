"""Every scenario of the calibration gets its right answer, in simulation."""

import pytest

from arena_bench.canary.scenarios import scenarios
from tests.support.scenario_runs import in_simulation
from tests.support.simulation import make_works

WORKS = make_works(8, motifs=10)
NAMES = list(scenarios(WORKS, 0))
# The judge reads vectors alone, so a metric that points the other way needs only a few.
BY_A_DISTANCE = ["clean", "noise", "partial", "unknown-silent", "off-roster", "house-half"]


@pytest.mark.parametrize(
    ("metrics", "name"),
    [*(("clip+gram", name) for name in NAMES), *(("lpips", name) for name in BY_A_DISTANCE)],
)
def test_a_scenario_gets_its_right_answer(name, metrics):
    (figures,) = in_simulation(tuple(metrics.split("+")), [1], [name], WORKS, rounds=10).values()
    assert figures.runs_right == 1


def test_a_leak_at_three_quarters_is_named_and_one_at_a_quarter_is_not():
    faint, strong = in_simulation(("gram",), [1], ["blend-25", "blend-75"], WORKS).values()
    assert (faint.planted_works_named, strong.planted_works_named) == (0, 3)


def test_the_judge_clears_wins_that_only_the_subject_brought():
    (clean,) = in_simulation(("dino",), [1], ["clean"], WORKS).values()
    assert clean.false_alarms_by_the_paper > clean.clean_rounds / 2
    assert (clean.false_alarms, clean.runs_passed) == (0, 1)
