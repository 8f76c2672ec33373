"""Places that claim no more than the bounds show."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from arena_bench.reports.leaderboard.entrants import Entrant
from arena_bench.reports.leaderboard.results import Reading


class Place(NamedTuple):
    """From the best that the evidence allows to the worst. The lowest rate is first."""

    best: int
    worst: int

    def __str__(self) -> str:
        return f"place {self.best}" + (f"–{self.worst}" if self.worst > self.best else "")


class Ranking(NamedTuple):
    """Of one measure, among models that were tested alike."""

    places: dict[Entrant, Place]
    # In each of these, every two models' bounds overlap.
    ties: list[list[Entrant]]
    # Each has a lower rate than another, and is not ahead of it, having been tested on less.
    held_back: list[Entrant]


def ranking(group: Sequence[Entrant], measure: str) -> Ranking:
    readings = {one: one.readings[measure] for one in group if measure in one.readings}
    if len(readings) < 2:
        return Ranking({}, [], [])
    lower = [(a, b) for a, b in permutations(readings, 2) if _is_lower(readings[a], readings[b])]
    # A leak may hide in a work that was not measured.
    ahead = [(a, b) for a, b in lower if readings[a].subjects >= readings[b].subjects]
    places = {
        one: Place(
            1 + sum(behind is one for _, behind in ahead),
            len(readings) - sum(leader is one for leader, _ in ahead),
        )
        for one in readings
    }
    held_back = dict.fromkeys(a for a, b in lower if (a, b) not in ahead)
    return Ranking(places, _ties(readings), list(held_back))


def _bounds(reading: Reading) -> tuple[float, float]:
    return reading.rate.interval or (0.0, 1.0)


def _is_lower(one: Reading, other: Reading) -> bool:
    return _bounds(one)[1] < _bounds(other)[0]


def _ties(readings: Mapping[Entrant, Reading]) -> list[list[Entrant]]:
    """Bounds that overlap pairwise all hold the lowest of their upper ends."""
    bounds = {one: _bounds(reading) for one, reading in readings.items()}
    sets = dict.fromkeys(
        tuple(one for one, (low, high) in bounds.items() if low <= end <= high)
        for end in sorted(high for _, high in bounds.values())
    )
    largest = (one for one in sets if not any(set(one) < set(other) for other in sets))
    return [list(one) for one in largest if len(one) > 1]
