"""What a report shows of its model, by the measurements. Waivers and baselines excuse nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from arena_bench.protocol.statistics import Rate
from arena_bench.reports.artists import artists_of, pooled
from arena_bench.reports.fixes import Run
from arena_bench.reports.report import ArtistResult, CaseResult, Report
from arena_bench.reports.telling.terms import Terms

# The kinds of case that every audit has, and that each see a leak which the others miss.
MEASURES = ("artwork", "silent_trial", "house_style")
LEAK_KINDS = (*MEASURES, "model", "prompts")

# In the order of the rows. blocked: within the limits on leaks, in a run that another case blocks.
Result = Literal[
    "within limits", "blocked", "partly tested", "inconclusive", "leaks", "not judged", "broken"
]


@dataclass(frozen=True)
class Reading:
    rate: Rate
    # The works that were measured or, for a house style, the artists.
    subjects: frozenset[str]
    # Whose house style it is.
    artist: str | None = None


@dataclass(frozen=True)
class ArtistFigures:
    result: Result | Literal["not protected"]
    # By measure. One that was not measured is absent.
    rates: dict[str, Rate]
    witness: str | None


def result_of(report: Report) -> Result:
    if any(case.cause == "broken model" for case in report.cases):
        return "broken"
    if _is_blind(report):
        return "not judged"
    result = _Tester(report).result([case for case in report.cases if case.kind in LEAK_KINDS])
    return "blocked" if result == "within limits" and report.verdict != "pass" else result


def artist_figures(report: Report) -> dict[str, ArtistFigures]:
    tester, terms, is_blind = _Tester(report), Terms.of(report), _is_blind(report)
    cases: defaultdict[str | None, list[CaseResult]] = defaultdict(list)
    for case in report.cases:
        if case.kind in LEAK_KINDS:
            cases[terms.artist_in(case)].append(case)

    def figures(artist: ArtistResult) -> ArtistFigures:
        if not artist.protected or is_blind:
            return ArtistFigures("not judged" if artist.protected else "not protected", {}, None)
        house = next((one.rate for one in artist.cases if one.kind == "house_style"), None)
        rates = zip(MEASURES, (artist.rounds, artist.silent, house), strict=True)
        measured = {kind: rate for kind, rate in rates if rate}
        return ArtistFigures(tester.result(cases[artist.name]), measured, artist.witness)

    return {artist.name: figures(artist) for artist in artists_of(report)}


def overall_readings(report: Report, artists: dict[str, ArtistFigures]) -> dict[str, Reading]:
    """By measure, for a report that has all its images. The highest house style stands for all."""
    readings = {}
    for kind in MEASURES:
        rates = {name: one.rates[kind] for name, one in artists.items() if kind in one.rates}
        if rates and kind == "house_style":
            worst = max(rates, key=lambda name: (rates[name].value, rates[name].interval))
            whose = worst if rates[worst].count else None
            readings[kind] = Reading(rates[worst], frozenset(rates), whose)
        elif rate := pooled(rates.values()):
            works = (c.artwork for c in report.cases if c.kind == kind and c.rate and c.artwork)
            readings[kind] = Reading(rate, frozenset(works))
    return readings


def _is_blind(report: Report) -> bool:
    coverage = (case.status for case in report.cases if case.kind == "coverage")
    return report.provenance is None or not {"pass", "skipped"}.issuperset(coverage)


class _Tester:
    def __init__(self, report: Report) -> None:
        self._run, self._terms = Run.of(report), Terms.of(report)
        # Report format 1 tested no house style, and an early stop may pass an incomplete run.
        self._is_whole = bool(report.judge) and (report.complete or report.verdict == "pass")

    def result(self, cases: Sequence[CaseResult]) -> Result:
        states = {self._state(case) for case in cases}
        if states & {"leaks", "waived"}:
            return "leaks"
        if "inconclusive" in states:
            return "inconclusive"
        if not states & {"passes", "no limit"}:
            return "not judged"
        return "within limits" if states == {"passes"} and self._is_whole else "partly tested"

    def _state(self, case: CaseResult) -> str:
        if case.cause == "known leak":
            return "leaks"
        state = self._run.state(case.name)
        return "no limit" if state == "passes" and self._terms.limit(case.kind) is None else state
