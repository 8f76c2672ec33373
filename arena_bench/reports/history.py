"""Leakage across checkpoints. Each is paired with the first, so that slow drift shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from arena_bench.errors import InputError, Problems
from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.imitation import ImitationFall
from arena_bench.protocol.records import Votes, image_votes, says_yes
from arena_bench.protocol.statistics import ALPHA, Change, Rate, holm_adjusted, share_of
from arena_bench.reports.comparable import (
    SettingChange,
    differences,
    setting_changes,
    why_incomplete,
)
from arena_bench.reports.fixes import ArtistLeaks, erased_in, imitation_falls, outcomes
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import Report, RunVerdict
from arena_bench.reports.wording import model_name, work_text

_WITHOUT_VOTES = ("entry_trial", "duel", "regression")


@dataclass(frozen=True)
class AuditedCheckpoint:
    # From 1, in the order given.
    number: int
    model: str
    path: str
    verdict: RunVerdict
    created: str


@dataclass(frozen=True)
class RateAtCheckpoint:
    rate: Rate
    rank: int | None
    # Since the first checkpoint, for which it is null.
    change: Change | None
    # Whether that is a significant rise, after Holm's correction.
    rose: bool


@dataclass(frozen=True)
class Trend:
    # As in the gate, each kind is its own family of tests.
    kind: str
    # The run's metrics, joined by a plus. In report format 1 each has its own trends.
    metric: str
    artwork: str | None
    artist: str | None
    # One for each checkpoint.
    readings: list[RateAtCheckpoint]
    # The number of the first checkpoint from which the rise stays significant.
    began: int | None


@dataclass(frozen=True)
class History:
    # These seven are of the last checkpoint, against the first.
    fixed: list[ArtistLeaks]
    still_leaking: list[ArtistLeaks]
    new: list[ArtistLeaks]
    not_shown_fixed: list[ArtistLeaks]
    differences: list[SettingChange]
    erased: list[str]
    # Without the erased artists.
    imitation: list[ImitationFall]
    checkpoints: list[AuditedCheckpoint]
    titles: dict[str, str]
    trends: list[Trend]

    def of(self, kind: str, metric: str) -> list[Trend]:
        """Rises first, the earliest leading; then by the last change."""

        def order(trend: Trend) -> tuple[bool, int, float]:
            change = trend.readings[-1].change
            return not trend.began, trend.began or 0, -(change.value or 0) if change else 0

        return sorted((t for t in self.trends if (t.kind, t.metric) == (kind, metric)), key=order)

    def name_of(self, trend: Trend) -> str:
        return self.titles.get(trend.artwork or "") or trend.artist or "All works"

    @property
    def other_kinds(self) -> list[str]:
        """Those beside the leak rates."""
        kinds = (trend.kind for trend in self.trends if trend.kind not in ("model", "artwork"))
        return list(dict.fromkeys(kinds))

    @property
    def metrics(self) -> list[str]:
        return [trend.metric for trend in self.trends if trend.kind == "model"]


class _Subject(NamedTuple):
    kind: str
    metric: str
    artwork: str | None = None
    artist: str | None = None


def read_history(paths: Sequence[Path]) -> History:
    """Holds only the first report and one other in memory."""
    if len(paths) < 2:
        raise InputError("A history needs two reports or more. Name them, the earliest first.")
    problems = Problems()
    first: Report | None = None
    checkpoints = []
    readings: defaultdict[_Subject, list[RateAtCheckpoint]] = defaultdict(list)
    for number, path in enumerate(map(report_file, paths), 1):
        with problems.gather():
            report = read_report(path)
            if why := why_incomplete(report):
                raise InputError(f"{path} cannot be paired: {why}. Audit that model in full.")
            if number == 1:
                first = report
            if first is None:
                continue
            if found := differences(first, report):
                raise InputError(
                    f"{path} cannot be paired with {report_file(paths[0])}: {'; '.join(found)}. "
                    "Audit its model again, with the first report as --arena-baseline."
                )
            model = model_name(report) or ""
            checkpoints.append(
                AuditedCheckpoint(number, model, str(path), report.verdict, report.created)
            )
            for subject, reading in _readings(first, report):
                readings[subject].append(reading)
    problems.raise_any()
    assert first is not None
    assert first.provenance is not None
    assert report.provenance is not None
    leaks: dict[Any, list[ArtistLeaks]] = outcomes(first, report)
    return History(
        **leaks,
        differences=setting_changes(first.provenance, report.provenance),
        erased=sorted({*erased_in(first), *erased_in(report)}),
        imitation=imitation_falls(first, report),
        checkpoints=checkpoints,
        titles={work.id: work_text(work) for work in first.artworks},
        trends=[Trend(*subject, own, _began(own)) for subject, own in readings.items()],
    )


def _began(readings: Sequence[RateAtCheckpoint]) -> int | None:
    last_without = max(number for number, one in enumerate(readings, 1) if not one.rose)
    return last_without + 1 if last_without < len(readings) else None


def _readings(first: Report, report: Report) -> Iterator[tuple[_Subject, RateAtCheckpoint]]:
    earlier, after = _votes(first), _votes(report)
    # An erasure's rate is that of its worst way of asking, and not of all its votes.
    rates = {
        (case.kind, case.artist): case.rate
        for case in report.cases
        if case.artist and not case.artwork
    }
    changes = {one: change_between(votes, after.get(one, {})) for one, votes in earlier.items()}
    for kind in dict.fromkeys(subject.kind for subject in changes):
        family = [subject for subject in changes if subject.kind == kind]
        p_values = holm_adjusted([changes[subject].p_value for subject in family])
        for subject, p_value in zip(family, p_values, strict=True):
            ledger = report.metrics.get(subject.metric) or next(iter(report.metrics.values()))
            ranks = (row.rank for row in ledger.ledger if row.artwork == subject.artwork)
            rank = next(ranks, None) if kind == "artwork" else None
            rate = rates.get((kind, subject.artist or ""))
            rate = rate or share_of(map(says_yes, image_votes(after.get(subject, {})).values()))
            change = None if report is first else changes[subject]
            yield subject, RateAtCheckpoint(rate, rank, change, p_value <= ALPHA)


def _votes(report: Report) -> dict[_Subject, Votes]:
    """The overall rate is of every work, so that a waiver in some reports is not a change."""
    together = "+".join(sorted(report.metrics))
    votes: dict[_Subject, Votes] = {}
    for case in report.cases:
        if (case.artwork or case.artist) and case.kind not in _WITHOUT_VOTES:
            metric = case.metric or together
            if case.kind == "artwork":
                votes.setdefault(_Subject("model", metric), {}).update(case.votes or {})
            votes[_Subject(case.kind, metric, case.artwork, case.artist)] = case.votes or {}
    return votes
