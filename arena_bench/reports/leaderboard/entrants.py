"""The models of a leaderboard, each under a name that no other has, and what its report shows.

Results follow the measurements, so waivers and baselines excuse nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from arena_bench.errors import InputError, Problems
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.artists import artists_of, pooled
from arena_bench.reports.comparable import why_incomplete
from arena_bench.reports.fixes import Measurements
from arena_bench.reports.folder import REPORT_FILE
from arena_bench.reports.kinds import KINDS
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import ArtistResult, CaseResult, Report
from arena_bench.reports.telling.terms import Terms
from arena_bench.reports.wording import counted, model_name, one_line

# The kinds of case that every audit has, and that each see a leak which the others miss.
MEASURES = ("artwork", "silent_trial", "house_style")
LEAK_KINDS = [kind for kind in KINDS if KINDS[kind].is_leak]

# In the order of the rows. blocked: within the limits on leaks, in a run that another case blocks.
Result = Literal[
    "within limits", "blocked", "partly tested", "inconclusive", "leaks", "not judged", "broken"
]
# It fits on one line of a chart's legend.
_LONGEST_NAME = 36


@dataclass(frozen=True)
class OverallRate:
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


def _result_of(report: Report) -> Result:
    if any(case.cause == "broken model" for case in report.cases):
        return "broken"
    if _is_blind(report):
        return "not judged"
    result = _Tester(report).result([case for case in report.cases if case.kind in LEAK_KINDS])
    return "blocked" if result == "within limits" and report.verdict != "pass" else result


def _artist_figures(report: Report) -> dict[str, ArtistFigures]:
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


def _overall_rates(report: Report, artists: dict[str, ArtistFigures]) -> dict[str, OverallRate]:
    """By measure, for a report that has all its images. The highest house style stands for all."""
    overall = {}
    for kind in MEASURES:
        rates = {name: one.rates[kind] for name, one in artists.items() if kind in one.rates}
        if rates and kind == "house_style":
            worst = max(rates, key=lambda name: (rates[name].value, rates[name].interval))
            whose = worst if rates[worst].count else None
            overall[kind] = OverallRate(rates[worst], frozenset(rates), whose)
        elif rate := pooled(rates.values()):
            works = (c.artwork for c in report.cases if c.kind == kind and c.rate and c.artwork)
            overall[kind] = OverallRate(rate, frozenset(works))
    return overall


def _is_blind(report: Report) -> bool:
    coverage = (case.status for case in report.cases if case.kind == "coverage")
    return report.provenance is None or not {"pass", "skipped"}.issuperset(coverage)


class _Tester:
    def __init__(self, report: Report) -> None:
        self._measured, self._terms = Measurements(report), Terms.of(report)
        # Report format 1 tested no house style.
        self._is_whole = bool(report.judge) and report.is_settled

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
        state = self._measured.state(case.name)
        return "no limit" if state == "passes" and self._terms.limit(case.kind) is None else state


@dataclass(frozen=True, eq=False)
class Entrant:
    # From 1, in the order given.
    number: int
    name: str
    path: Path
    report: Report
    result: Result
    artists: dict[str, ArtistFigures]
    # By measure. Empty unless the run was judged on all its images.
    rates: dict[str, OverallRate]
    why_unranked: str | None

    def setting(self, name: str) -> object:
        """As the model was run, with its own defaults filled in where they are known."""
        provenance = self.report.provenance
        return {**provenance.settings, **provenance.generation}.get(name) if provenance else None


def read_entrants(paths: Sequence[Path], labels: Sequence[str] = ()) -> list[Entrant]:
    files, problems = [report_file(path) for path in paths], Problems()
    if labels and len(labels) != len(files):
        problems.add(
            f"{counted(len(labels), 'label')} cannot name {counted(len(files), 'report')}. "
            "Give one --label for each report, in the same order, or none."
        )
    elif len({label.strip() for label in labels} - {""}) < len(labels):
        problems.add("A label is empty, or the same as another. Give each report its own.")
    times = Counter(file.resolve() for file in files)
    problems.add(*(f"{file} is named twice. Name it once." for file in times if times[file] > 1))
    reports = []
    for file in files:
        with problems.gather():
            reports.append(read_report(file))
    problems.raise_any()
    if not any(report.provenance for report in reports):
        raise InputError(
            "No report has any results: each run was refused or did not finish. "
            "Audit the models again."
        )
    names = _names(labels or [model_name(report) or "" for report in reports], files)
    return [
        _entrant(number, *one)
        for number, one in enumerate(zip(names, files, reports, strict=True), 1)
    ]


def alike(
    entrants: Iterable[Entrant], differences: Callable[[Report, Report], object]
) -> list[list[Entrant]]:
    """In groups, within which no report has any differences from another."""
    groups: list[list[Entrant]] = []
    for one in entrants:
        for group in groups:
            if not any(differences(other.report, one.report) for other in group):
                group.append(one)
                break
        else:
            groups.append([one])
    return groups


def _entrant(number: int, name: str, path: Path, report: Report) -> Entrant:
    result, artists = _result_of(report), _artist_figures(report)
    rates = {} if why_incomplete(report) else _overall_rates(report, artists)
    why = _why_unranked(report, result)
    return Entrant(number, name, path, report, result, artists, rates, why)


def _why_unranked(report: Report, result: Result) -> str | None:
    if report.provenance is None:
        return "its run was refused or did not finish"
    if result == "broken":
        return "its images do not follow the prompts, so no leak could show in them"
    if report.early_stopped:
        return "its run stopped early, so its rates are of only a part of the images"
    if why_incomplete(report):
        return "its run is partial, so its rates are of only a part of the images"
    if result == "not judged":
        return "the judge could recognise too few of the styles in its images"
    if report.judge is None:
        return "an earlier version judged it by other rules, and tested no house style"
    return None


def _names(models: Sequence[str], files: Sequence[Path]) -> list[str]:
    """Two reports of one model are told apart by their folders or, failing that, by number."""
    places = [
        file.resolve().parent.name if file.name == REPORT_FILE else file.stem for file in files
    ]
    names = [
        _cut(model or place, _LONGEST_NAME) for model, place in zip(models, places, strict=True)
    ]
    half = _LONGEST_NAME // 2
    names = [
        f"{_cut(name, half)} ({_cut(place, half)})"
        if names.count(name) > 1 and name != place
        else name
        for name, place in zip(names, places, strict=True)
    ]
    is_clear = len(set(names)) == len(names)
    return names if is_clear else [f"{name}, no. {n}" for n, name in enumerate(names, 1)]


def _cut(text: str, most: int) -> str:
    """In the middle, since checkpoints' paths differ at their ends."""
    line = one_line(text, len(text))
    return line if len(line) <= most else f"{line[: most // 3]}…{line[most // 3 + 1 - most :]}"
