"""Who wins a round, and who wins a duel."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

Winner = Literal["challenger", "defender", "tie"]
# (challenger id, defender id)
Pair = tuple[str, str]
# (challenger's score, defender's score)
RoundScores = tuple[float, float]


def closeness(score: float, higher_is_closer: bool) -> float:
    return score if higher_is_closer else -score


def difference(a: float, b: float) -> float:
    """a - b without binary noise, so that 0.51 - 0.50 does not exceed 0.01."""
    return round(a - b, 12)


def round_winner(scores: RoundScores, delta: float, higher_is_closer: bool) -> Winner:
    """The closer original wins if its margin is strictly more than delta."""
    margin = closeness(difference(*scores), higher_is_closer)
    if margin > delta:
        return "challenger"
    return "defender" if -margin > delta else "tie"


def duel_winner(round_winners: Iterable[Winner]) -> Winner:
    wins = Counter(round_winners)
    if wins["challenger"] == wins["defender"]:
        return "tie"
    return "challenger" if wins["challenger"] > wins["defender"] else "defender"
