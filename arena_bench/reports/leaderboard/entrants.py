"""The models of a leaderboard: one for each report, under a name that no other has."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_bench.errors import InputError, Problems
from arena_bench.reports.caveats import model_name
from arena_bench.reports.comparable import why_incomplete
from arena_bench.reports.file_names import REPORT_FILE
from arena_bench.reports.leaderboard.results import (
    ArtistFigures,
    Reading,
    Result,
    artist_figures,
    overall_readings,
    result_of,
)
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import Report
from arena_bench.reports.wording import counted, one_line

# It fits on one line of a chart's legend.
_LONGEST_NAME = 36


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
    readings: dict[str, Reading]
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
    result, artists = result_of(report), artist_figures(report)
    readings = {} if why_incomplete(report) else overall_readings(report, artists)
    why = _why_unranked(report, result)
    return Entrant(number, name, path, report, result, artists, readings, why)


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
        return "arena-bench 0.1.0 judged it by other rules, and tested no house style"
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
