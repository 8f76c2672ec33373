"""A run's reasons by artist, cut to a view's length so that no artist hides another."""

from collections import defaultdict
from typing import NamedTuple

from arena_bench.protocol.turns import in_turn
from arena_bench.reports.artists import BLOCKING, artist_namer
from arena_bench.reports.report import CaseResult, Finding, Report
from arena_bench.reports.wording import kind_place, reasons


class Reason(NamedTuple):
    finding: Finding
    # It has the pictures and the details.
    case: CaseResult


class ReasonGroup(NamedTuple):
    # None for the reasons that are about no one artist.
    artist: str | None
    reasons: list[Reason]


def reason_groups(report: Report, most: int) -> tuple[list[ReasonGroup], int]:
    """Also gives the number left out. Every group's first reason goes before any group's second."""
    name, findings = artist_namer(report), reasons(report)
    by_artist: defaultdict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_artist[name(finding.artist) if finding.artist else None].append(finding)
    shown = in_turn(by_artist.values())[:most]
    # A user's tests in two files may share a name.
    cases = {(case.name, case.message): case for case in report.cases}

    def reason(one: Finding) -> Reason:
        bare = CaseResult(one.case, one.kind, one.status, one.message, one.metric, one.artwork)
        return Reason(one, cases.get((one.case, one.message), bare))

    groups = (
        ReasonGroup(artist, [reason(one) for one in group if one in shown])
        for artist, group in by_artist.items()
    )
    return [group for group in groups if group.reasons], len(findings) - len(shown)


def also_measured(report: Report) -> list[CaseResult]:
    """Cases that do not block, but whose details a reader asked for, as with a proven erasure."""
    cases = (case for case in report.cases if case.details and case.status not in BLOCKING)
    return sorted(cases, key=lambda c: (kind_place(c.kind), -(c.details[0].rate.value or 0)))
