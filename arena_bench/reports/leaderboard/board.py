"""A leaderboard, ready for any view to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from arena_bench.reports.comparable import collection_differences, metric_differences
from arena_bench.reports.leaderboard.cautions import cautions, other_tests
from arena_bench.reports.leaderboard.entrants import Entrant, alike
from arena_bench.reports.leaderboard.ranking import Place, Ranking, ranking
from arena_bench.reports.leaderboard.results import MEASURES, Result
from arena_bench.reports.report import MetricReport, Report


class Group(NamedTuple):
    """Models that took the same test in full or, with no number, those that are not ranked."""

    number: int | None
    entrants: list[Entrant]
    # By measure.
    rankings: dict[str, Ranking]

    def place(self, entrant: Entrant, measure: str) -> Place | None:
        return self.rankings[measure].places.get(entrant) if self.rankings else None


class Scale(NamedTuple):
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
    scales: list[Scale]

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
        groups, list(cautions(entrants, kinds)), _artists(entrants), _scales(entrants)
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


def _scales(entrants: Sequence[Entrant]) -> list[Scale]:
    scales = []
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
            scales.append(Scale(title, name, {one: drawn[one] for one in own}))
    return scales
