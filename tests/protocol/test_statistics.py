import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from arena_bench.protocol import policy, statistics
from arena_bench.protocol.early.rule import fewest_that_fail, most_that_pass

counts = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def held(count, total):
    limit = policy.Limit(0.25, "--arena-rounds", 5, 200)
    return policy.hold_to_limit("x", statistics.rate_of(count, total), limit)


def flips(rose, fell, total):
    return [(False, True)] * rose + [(True, False)] * fell + [(True, True)] * (total - rose - fell)


@given(counts)
def test_bounds_are_one_sided_clopper_pearson(count):
    exact = stats.binomtest(*count).proportion_ci(0.9, method="exact")
    assert statistics.rate_of(*count).interval == pytest.approx(tuple(exact), abs=1e-9)


@given(counts, counts)
def test_fisher_agrees_with_scipy(ours, theirs):
    table = [[count, total - count] for count, total in (ours, theirs)]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert statistics.fisher_greater(*ours, *theirs) == pytest.approx(expected, abs=1e-12)


def test_no_data_is_undefined_and_never_passes():
    assert statistics.rate_of(0, 0).interval is None
    assert held(0, 0).status == "inconclusive"
    assert (
        policy.hold_to_tolerance("x", statistics.change_of([]), 0.2, 0.05).status == "inconclusive"
    )


@pytest.mark.parametrize(
    ("count", "status"), [(16, "pass"), (17, "inconclusive"), (31, "inconclusive"), (32, "fail")]
)
def test_a_rate_passes_or_fails_only_when_its_bound_does(count, status):
    assert held(count, 95).status == status
    assert (most_that_pass(95, 0.25), fewest_that_fail(95, 0.25)) == (16, 32)


def test_a_bound_that_equals_the_limit_settles_nothing():
    assert policy.rate_status((0.1, 0.25), 0.25) == "inconclusive"
    assert policy.rate_status((0.25, 0.4), 0.25) == "inconclusive"


def test_an_open_rate_suggests_more_rounds_only_where_they_would_help():
    assert "--arena-rounds 11" in held(17, 95).message
    assert "too close" in held(24, 95).message


@pytest.mark.parametrize("limit", [0.03, 0.1, 0.2, 0.25])
def test_fewest_rounds_that_can_pass(limit):
    fewest = statistics.fewest_to_rule_out(limit)
    assert (most_that_pass(fewest - 1, limit), most_that_pass(fewest, limit)) == (-1, 0)


def test_holm_steps_down():
    assert statistics.holm_adjusted([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_a_change_counts_flips_with_mcnemars_exact_p():
    change = statistics.change_of(flips(9, 2, 100))
    assert (change.rose, change.fell, change.value) == (9, 2, pytest.approx(0.07))
    assert change.p_value == pytest.approx(stats.binomtest(9, 11, alternative="greater").pvalue)


@pytest.mark.parametrize(
    ("total", "up", "down"), [(20, 0.2, 0), (95, 0.25, 0.05), (1900, 0.08, 0.05)]
)
def test_the_upper_bound_of_a_change_covers(total, up, down):
    draws = np.random.default_rng(0).multinomial(total, [up, down, 1 - up - down], 400)
    bounds = [statistics.change_of(flips(a, b, total)).interval[1] for a, b, _ in draws]
    assert np.mean(np.array(bounds) >= up - down) >= 0.94
