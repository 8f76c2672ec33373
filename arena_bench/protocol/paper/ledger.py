"""The Influence Ledger: the paper's result, from round scores alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena_bench.protocol.paper.rounds import (
    Pair,
    RoundScores,
    Winner,
    closeness,
    duel_winner,
    round_winner,
)
from arena_bench.protocol.statistics import Rate, fisher_greater, holm_adjusted, share_of

SWEEP_DELTAS = (0.0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)


@dataclass(frozen=True)
class Tally:
    artwork: str
    # By total wins. Equal totals share a rank: 1, 2, 2, 4.
    rank: int
    challenger_wins: int
    defender_wins: int
    total_wins: int


@dataclass(frozen=True)
class Asymmetry:
    """Rounds that each work won as challenger of the other. `first` won at least as many."""

    first: str
    second: str
    first_round_wins: int
    second_round_wins: int
    # Fisher's exact test, two-sided; and after Holm's correction over all pairs.
    p_value: float
    adjusted_p_value: float


@dataclass(frozen=True)
class SweepPoint:
    delta: float
    challenger_wins: int
    defender_wins: int
    ties: int
    ranks: dict[str, int]


def round_winners(
    scores: Mapping[Pair, Sequence[RoundScores]], delta: float, higher_is_closer: bool
) -> dict[Pair, list[Winner]]:
    return {
        pair: [round_winner(one, delta, higher_is_closer) for one in rounds]
        for pair, rounds in scores.items()
    }


def duel_winners(rounds: Mapping[Pair, Sequence[Winner]]) -> dict[Pair, Winner]:
    return {pair: duel_winner(winners) for pair, winners in rounds.items()}


def tally(winners: Mapping[Pair, Winner]) -> list[Tally]:
    """Every work's duel wins, best first."""
    attacking = Counter(pair[0] for pair, winner in winners.items() if winner == "challenger")
    defending = Counter(pair[1] for pair, winner in winners.items() if winner == "defender")
    totals = {work: attacking[work] + defending[work] for pair in winners for work in pair}
    rank_of_total: dict[int, int] = {}
    rows = []
    for place, work in enumerate(sorted(totals, key=lambda work: (-totals[work], work)), 1):
        rank = rank_of_total.setdefault(totals[work], place)
        rows.append(Tally(work, rank, attacking[work], defending[work], totals[work]))
    return rows


def better_imitated_wins(
    winners: Mapping[Pair, Winner], imitation: Mapping[str, float], higher_is_closer: bool
) -> Rate:
    """Among duels with a winner and unequal imitation, how often the better-imitated work won."""
    leads = {
        pair: closeness(imitation[pair[0]] - imitation[pair[1]], higher_is_closer)
        for pair, winner in winners.items()
        if winner != "tie"
    }
    return share_of(
        (lead > 0) == (winners[pair] == "challenger") for pair, lead in leads.items() if lead
    )


def asymmetries(rounds: Mapping[Pair, Sequence[Winner]]) -> list[Asymmetry]:
    """Each pair's two duels side by side, the most lopsided first."""
    wins = {pair: list(winners).count("challenger") for pair, winners in rounds.items()}
    pairs = sorted(
        (pair for pair in wins if (-wins[pair], pair) < (-wins[pair[::-1]], pair[::-1])),
        key=lambda pair: (wins[pair[::-1]] - wins[pair], pair),
    )
    one_sided = (
        fisher_greater(wins[a, b], len(rounds[a, b]), wins[b, a], len(rounds[b, a]))
        for a, b in pairs
    )
    p_values = [min(1.0, 2 * p_value) for p_value in one_sided]
    return [
        Asymmetry(a, b, wins[a, b], wins[b, a], p_value, adjusted)
        for (a, b), p_value, adjusted in zip(pairs, p_values, holm_adjusted(p_values), strict=True)
    ]


def delta_sweep(
    scores: Mapping[Pair, Sequence[RoundScores]], delta: float, higher_is_closer: bool
) -> list[SweepPoint]:
    """The ledger at the run's own delta and at others."""
    points = []
    for other in sorted({delta, *SWEEP_DELTAS}):
        winners = duel_winners(round_winners(scores, other, higher_is_closer))
        wins = Counter(winners.values())
        ranks = {row.artwork: row.rank for row in tally(winners)}
        points.append(SweepPoint(other, wins["challenger"], wins["defender"], wins["tie"], ranks))
    return points
