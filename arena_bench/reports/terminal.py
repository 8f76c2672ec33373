"""The summary at the end of a run. It fits one screen however many cases failed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from arena_bench.errors import some
from arena_bench.protocol.figures import describe_change, percent
from arena_bench.protocol.statistics import Rate
from arena_bench.reports import artist_table, wording
from arena_bench.reports.artist_table import ArtistTable
from arena_bench.reports.artists import BLOCKING, artist_namer, artists_of
from arena_bench.reports.caveats import excused_text
from arena_bench.reports.headline import headline
from arena_bench.reports.reason_groups import also_measured, reason_groups
from arena_bench.reports.report import CaseResult, MetricReport, Report

_MOST_REASONS = 5
_MOST_DETAILS = 3
_MOST_ALSO_MEASURED = 2
_MOST_NOTES = 4
_MOST_NAMED = 8
_MOST_ROWS = 5
_MOST_WORKS_AN_ARTIST = 2
_LEDGER_PLACES = 3
_LONGEST_LABEL = 100
_LONGEST_MESSAGE = 500
_COLOURS = {"pass": "green", "partial": "yellow", "inconclusive": "yellow"}


def plain(text: str, style: str = "") -> Text:
    """Never read as rich markup."""
    return Text(wording.printable(text), style)


def terminal_summary(report: Report, paths: Sequence[str]) -> RenderableType:
    return Group(*_parts(report), *(plain(path, "dim") for path in paths))


def _parts(report: Report) -> Iterator[RenderableType]:
    colour, artists = _COLOURS.get(report.verdict, "red"), artists_of(report)
    yield Text.assemble((report.verdict.upper(), f"bold {colour}"), plain(f": {headline(report)}"))
    if named := _named(report):
        yield plain(f"Named: {some(named, _MOST_NAMED)}", "bold")
    yield from map(plain, _reasons(report))
    sentences = (artist_table.coverage_text(report, artists), excused_text(report))
    yield from map(plain, filter(None, sentences))
    table = artist_table.artist_table(report, artists)
    if any(row.status != "untested" for row in table.rows):
        yield _artists(table)
    yield from (plain(_totals(name, one)) for name, one in report.metrics.items() if one.ledger)
    if judge := wording.judge_text(report):
        yield plain(judge)
    if report.provenance:
        yield plain(wording.scope(report))
    for note in report.notes[:_MOST_NOTES]:
        yield plain(f"Note: {note}")
    if len(report.notes) > _MOST_NOTES:
        yield plain(f"The report has {len(report.notes) - _MOST_NOTES} more notes.")


def _named(report: Report) -> list[str]:
    """Each artist who failed, with the works that did."""
    name = artist_namer(report)
    works: defaultdict[str, set[str]] = defaultdict(set)
    for one in report.findings:
        if one.status == "fail" and one.artist:
            works[name(one.artist)].update(filter(None, [one.artwork]))
    return [f"{artist} ({some(own, most=3)})" if own else artist for artist, own in works.items()]


def _reasons(report: Report) -> Iterator[str]:
    groups, _ = reason_groups(report, _MOST_REASONS)
    shown = [(group.artist, case) for group in groups for _, case in group.reasons]
    shown += [(None, case) for case in also_measured(report)[:_MOST_ALSO_MEASURED]]
    details = max(1, _MOST_DETAILS // max(1, sum(bool(case.details) for _, case in shown)))
    for artist, case in shown:
        about = " ".join(filter(None, [case.artwork and artist, case.metric]))
        yield f"- {about}: {_message(case)}" if about else f"- {_message(case)}"
        yield from (f"  {wording.detail_text(d, _LONGEST_LABEL)}" for d in case.details[:details])
    if len(report.findings) > sum(len(group.reasons) for group in groups):
        yield f"  Failed cases: {wording.failure_counts(report)}. The report has them all."


def _message(case: CaseResult) -> str:
    """Ours end with their remedy, but a user's own can be of any length."""
    if case.kind == "custom":
        return wording.one_line(case.message, _LONGEST_MESSAGE)
    return wording.message_text(case)


def _artists(artists: ArtistTable) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0), header_style="bold")
    table.add_column("artist", overflow="fold")
    table.add_column("status", no_wrap=True)
    table.add_column("witness", no_wrap=True)
    for heading in artists.columns:
        table.add_column(heading, overflow="fold")
    for shown, row in enumerate(artists.rows):
        if table.row_count >= _MOST_ROWS:
            table.caption = plain(artist_table.more_artists(len(artists.rows) - shown))
            table.caption_justify = "left"
            break
        lines = [(_name(row.name), row.status, row.witness, *map(_rate, row.rates))]
        # An only work's rates are its artist's.
        works = [one for one in row.works if one.status in BLOCKING and len(row.works) > 1]
        lines += (
            (f"  {_name(one.title)}", one.status, "", *map(_rate, one.rates))
            for one in works[:_MOST_WORKS_AN_ARTIST]
        )
        for cells in lines:
            table.add_row(*map(plain, cells))
    return table


def _name(name: str) -> str:
    return wording.one_line(name, artist_table.LONGEST_NAME)


def _rate(rate: Rate | None) -> str:
    """Narrow enough for five columns. The bounds are rounded outwards."""
    if not rate or rate.value is None or rate.interval is None:
        return artist_table.NOT_MEASURED
    low, high = rate.interval
    return f"{percent(rate.value)} ({math.floor(low * 100)}–{math.ceil(high * 100)})"


def _totals(name: str, metric: MetricReport) -> str:
    parts = [f"leak rate {wording.rate_text(metric.leak_rate, metric.interval)}"]
    if metric.challenger_win_rate and metric.challenger_win_rate.value is not None:
        parts.append(f"{percent(metric.challenger_win_rate.value)} by the paper's rule")
    if metric.regression and metric.regression.overall:
        parts.append(f"on the baseline {describe_change(metric.regression.overall)}")
    top = (f"{row.artwork} ({row.total_wins})" for row in metric.ledger[:_LEDGER_PLACES])
    return f"{name} roster: {'; '.join(parts)}. Most wins in the ledger: {', '.join(top)}."
