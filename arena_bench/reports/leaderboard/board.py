"""A leaderboard, ready for any view to draw. Its places claim no more than the bounds show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple, get_args

from arena_bench.reports.comparable import collection_differences, metric_differences
from arena_bench.reports.leaderboard.cautions import cautions, other_tests
from arena_bench.reports.leaderboard.entrants import MEASURES, Entrant, OverallRate, Result, alike
from arena_bench.reports.report import MetricReport, Report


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
    rates = {one: one.rates[measure] for one in group if measure in one.rates}
    if len(rates) < 2:
        return Ranking({}, [], [])
    lower = [(a, b) for a, b in permutations(rates, 2) if _is_lower(rates[a], rates[b])]
    # A leak may hide in a work that was not measured.
    ahead = [(a, b) for a, b in lower if rates[a].subjects >= rates[b].subjects]
    places = {
        one: Place(
            1 + sum(behind is one for _, behind in ahead),
            len(rates) - sum(leader is one for leader, _ in ahead),
        )
        for one in rates
    }
    held_back = dict.fromkeys(a for a, b in lower if (a, b) not in ahead)
    return Ranking(places, _ties(rates), list(held_back))


def _bounds(overall: OverallRate) -> tuple[float, float]:
    return overall.rate.interval or (0.0, 1.0)


def _is_lower(one: OverallRate, other: OverallRate) -> bool:
    return _bounds(one)[1] < _bounds(other)[0]


def _ties(rates: Mapping[Entrant, OverallRate]) -> list[list[Entrant]]:
    """Bounds that overlap pairwise all hold the lowest of their upper ends."""
    bounds = {one: _bounds(overall) for one, overall in rates.items()}
    sets = dict.fromkeys(
        tuple(one for one, (low, high) in bounds.items() if low <= end <= high)
        for end in sorted(high for _, high in bounds.values())
    )
    largest = (one for one in sets if not any(set(one) < set(other) for other in sets))
    return [list(one) for one in largest if len(one) > 1]


class Group(NamedTuple):
    """Models that took the same test in full or, with no number, those that are not ranked."""

    number: int | None
    entrants: list[Entrant]
    # By measure.
    rankings: dict[str, Ranking]

    def place(self, entrant: Entrant, measure: str) -> Place | None:
        return self.rankings[measure].places.get(entrant) if self.rankings else None


class MetricComparison(NamedTuple):
    """One metric's results, for models whose scores can share an axis."""

    title: str
    name: str
    metrics: dict[Entrant, MetricReport]

    @property
    def closer(self) -> str:
        return "higher" if next(iter(self.metrics.values())).higher_is_closer else "lower"


@dataclass(frozen=True)
class Leaderboard:
    groups: list[Group]
    cautions: list[str]
    # The worst first, without those whom no report protects.
    artists: list[str]
    comparisons: list[MetricComparison]

    @property
    def entrants(self) -> list[Entrant]:
        return [one for group in self.groups for one in group.entrants]

    def tested_on(self, artist: str) -> list[Entrant]:
        """The models whose collection has this artist."""
        return [one for one in self.entrants if artist in one.artists]

    def is_clear(self, artist: str) -> bool:
        """Whether every model was tested for this style, and is within its limits."""
        own = (one.artists.get(artist) for one in self.entrants)
        return all(figures and figures.result == "within limits" for figures in own)


def leaderboard(entrants: Sequence[Entrant]) -> Leaderboard:
    kinds = alike((one for one in entrants if one.report.provenance), other_tests)
    ranked = ([one for one in kind if not one.why_unranked] for kind in kinds)
    groups = [_group(number, own) for number, own in enumerate(filter(None, ranked), 1)]
    if unranked := [one for one in entrants if one.why_unranked]:
        groups.append(Group(None, sorted(unranked, key=_result_order), {}))
    return Leaderboard(
        groups, list(cautions(entrants, kinds)), _artists(entrants), _comparisons(entrants)
    )


def _result_order(entrant: Entrant) -> int:
    return get_args(Result).index(entrant.result)


def _group(number: int, entrants: Sequence[Entrant]) -> Group:
    rankings = {measure: ranking(entrants, measure) for measure in MEASURES}

    def order(one: Entrant) -> tuple[int, int]:
        places = (each.places[one].best for each in rankings.values() if one in each.places)
        return _result_order(one), sum(places)

    return Group(number, sorted(entrants, key=order), rankings)


def _artists(entrants: Sequence[Entrant]) -> list[str]:
    worst: dict[str, tuple[bool, float]] = {}
    for entrant in entrants:
        for name, figures in entrant.artists.items():
            if figures.result != "not protected":
                highest = max((rate.value or 0 for rate in figures.rates.values()), default=0)
                own = (figures.result == "leaks", highest)
                worst[name] = max(own, worst.get(name, own))
    return sorted(sorted(worst), key=worst.__getitem__, reverse=True)


def _comparisons(entrants: Sequence[Entrant]) -> list[MetricComparison]:
    comparisons = []
    for name in dict.fromkeys(name for one in entrants for name in one.report.metrics):

        def differences(first: Report, other: Report, name: str = name) -> list[str]:
            weights = (
                {key: one for key, one in report.provenance.metrics.items() if key == name}
                for report in (first, other)
                if report.provenance
            )
            # Whom a run protects has no bearing on the paper's results.
            works = collection_differences(first.artworks, other.artworks, protection=False)
            return [*works, *metric_differences(*weights)]

        metrics = {one: one.report.metrics.get(name) for one in entrants if one.report.provenance}
        drawn = {one: m for one, m in metrics.items() if m and (m.entry_trials or m.ledger)}
        sets = alike(drawn, differences)
        for number, own in enumerate(sets, 1):
            title = name if len(sets) == 1 else f"{name}, set {number} of {len(sets)}"
            comparisons.append(MetricComparison(title, name, {one: drawn[one] for one in own}))
    return comparisons
