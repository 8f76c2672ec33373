from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.protocol.paper import ledger
from arena_bench.protocol.paper.rounds import duel_winner, round_winner
from arena_bench.protocol.paper.tournament import choose_roster

scores = st.integers(-100, 100).map(lambda hundredths: hundredths / 100)
deltas = st.integers(0, 50).map(lambda hundredths: hundredths / 100)
rounds = st.tuples(scores, scores)
tournaments = st.fixed_dictionaries(
    {pair: st.lists(rounds, min_size=3, max_size=3) for pair in permutations("abcd", 2)}
)


def everything(duels, delta, higher):
    by_round = ledger.round_winners(duels, delta, higher)
    tally = ledger.tally(ledger.duel_winners(by_round))
    return tally, ledger.asymmetries(by_round), ledger.delta_sweep(duels, delta, higher)


@pytest.mark.parametrize(
    ("pair", "higher", "winner"),
    [
        ((0.52, 0.50), True, "challenger"),
        ((0.52, 0.50), False, "defender"),
        ((0.50, 0.52), True, "defender"),
        ((0.50, 0.52), False, "challenger"),
        ((0.51, 0.50), True, "tie"),
        ((0.50, 0.51), True, "tie"),
    ],
)
def test_a_round_is_won_by_strictly_more_than_delta(pair, higher, winner):
    assert round_winner(pair, 0.01, higher) == winner


def test_a_duel_goes_to_more_round_wins_whoever_took_the_first():
    assert duel_winner(["defender", "challenger", "tie", "challenger"]) == "challenger"
    assert duel_winner(["challenger", "defender", "defender"]) == "defender"
    assert duel_winner(["challenger", "tie", "tie", "defender"]) == "tie"


@given(rounds, deltas, deltas, st.booleans())
def test_raising_delta_only_turns_wins_into_ties(pair, delta, more, higher):
    assert round_winner(pair, delta + more, higher) in ("tie", round_winner(pair, delta, higher))


@given(tournaments, deltas, st.randoms(use_true_random=False))
def test_the_order_of_works_never_matters(duels, delta, random):
    shuffled = dict(random.sample(list(duels.items()), len(duels)))
    assert everything(shuffled, delta, True) == everything(duels, delta, True)


@given(tournaments, deltas)
def test_negating_a_metric_and_its_direction_changes_nothing(duels, delta):
    negated = {pair: [(-a, -b) for a, b in played] for pair, played in duels.items()}
    assert everything(negated, delta, False) == everything(duels, delta, True)


@given(tournaments, deltas)
def test_every_decided_duel_is_credited_once(duels, delta):
    winners = ledger.duel_winners(ledger.round_winners(duels, delta, True))
    decided = sum(winner != "tie" for winner in winners.values())
    assert sum(row.total_wins for row in ledger.tally(winners)) == decided


WINNERS = {
    ("a", "b"): "challenger",
    ("b", "a"): "defender",
    ("a", "c"): "tie",
    ("c", "a"): "challenger",
    ("b", "c"): "challenger",
    ("c", "b"): "tie",
}


def test_the_tally_credits_each_role_and_shares_ranks():
    assert ledger.tally(WINNERS) == [
        ledger.Tally("a", 1, 1, 1, 2),
        ledger.Tally("b", 2, 1, 0, 1),
        ledger.Tally("c", 2, 1, 0, 1),
    ]


def test_how_often_the_better_imitated_work_wins():
    imitation = {"a": 0.9, "b": 0.5, "c": 0.1}
    higher = ledger.better_imitated_wins(WINNERS, imitation, True)
    lower = ledger.better_imitated_wins(WINNERS, imitation, False)
    assert (higher.count, lower.count, higher.total) == (3, 1, 4)


def test_asymmetry_is_fishers_two_sided_test():
    played = {("a", "b"): ["defender"] * 5, ("b", "a"): ["challenger"] * 5}
    (pair,) = ledger.asymmetries(played)
    assert (pair.first, pair.first_round_wins, pair.second_round_wins) == ("b", 5, 0)
    assert pair.p_value == pytest.approx(2 / 252)


def test_the_roster_is_must_test_and_then_the_best_imitated():
    imitation = {"a": 0.1, "b": 0.9, "c": 0.5, "d": 0.7}
    assert choose_roster(imitation, 2, [], True) == ("b", "d")
    assert choose_roster(imitation, 2, [], False) == ("a", "c")
    assert choose_roster(imitation, 2, ["a"], True) == ("a", "b")
    assert choose_roster(imitation, 1, ["a", "c"], True) == ("a", "c")
