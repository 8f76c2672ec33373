"""The summary at the end of a run. It fits one screen however many cases failed."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from arena_bench.errors import some
from arena_bench.protocol.figures import describe_change, percent
from arena_bench.reports import wording
from arena_bench.reports.caveats import excused_text
from arena_bench.reports.headline import headline
from arena_bench.reports.report import MetricReport, Report

_MOST_REASONS = 5
_MOST_NOTES = 4
_LEDGER_ROWS = 9
_MOST_ROWS_A_METRIC = 5
_COLOURS = {"pass": "green", "partial": "yellow", "inconclusive": "yellow"}


def plain(text: str, style: str = "") -> Text:
    """Never read as rich markup."""
    return Text(wording.printable(text), style)


def terminal_summary(report: Report, paths: Sequence[str]) -> RenderableType:
    return Group(*_parts(report), *(plain(path, "dim") for path in paths))


def _parts(report: Report) -> Iterator[RenderableType]:
    colour = _COLOURS.get(report.verdict, "red")
    yield Text.assemble((report.verdict.upper(), f"bold {colour}"), plain(f": {headline(report)}"))
    if named := [*wording.named_artists(report), *wording.named_works(report)]:
        yield plain(f"Named: {some(named, most=8)}", "bold")
    reasons = wording.reasons(report)
    for finding in reasons[:_MOST_REASONS]:
        metric = f"{finding.metric}: " if finding.metric else ""
        yield plain(f"- {metric}{finding.message}")
    if len(report.findings) > min(len(reasons), _MOST_REASONS):
        yield plain(f"  Failed cases: {wording.failure_counts(report)}. The report has them all.")
    if excused := excused_text(report):
        yield plain(excused)
    judged = {name: metric for name, metric in report.metrics.items() if metric.ledger}
    if judged:
        yield Text()
        yield _ledger_top(judged)
        yield from (plain(_totals(name, metric)) for name, metric in judged.items())
    if judge := wording.judge_text(report):
        yield plain(judge)
    if report.provenance:
        yield plain(wording.scope(report))
    for note in report.notes[:_MOST_NOTES]:
        yield plain(f"Note: {note}")
    if len(report.notes) > _MOST_NOTES:
        yield plain(f"The report has {len(report.notes) - _MOST_NOTES} more notes.")


def _ledger_top(metrics: dict[str, MetricReport]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold", caption_justify="left")
    table.caption = "* as challenger, and as defender"
    table.add_column("metric", no_wrap=True)
    table.add_column("rank", justify="right", no_wrap=True)
    table.add_column("artwork", overflow="fold")
    table.add_column("wins*", justify="right", no_wrap=True)
    table.add_column("leak rate", no_wrap=True)
    rows = min(_MOST_ROWS_A_METRIC, max(1, _LEDGER_ROWS // len(metrics)))
    for name, metric in metrics.items():
        for row in metric.ledger[:rows]:
            cells = (name, row.rank, row.artwork, f"{row.challenger_wins}, {row.defender_wins}")
            rate = wording.rate_text(row.leak_rate, row.interval)
            table.add_row(*(plain(str(cell)) for cell in (*cells, rate)))
    return table


def _totals(name: str, metric: MetricReport) -> str:
    parts = [f"leak rate {wording.rate_text(metric.leak_rate, metric.interval)}"]
    if metric.challenger_win_rate and metric.challenger_win_rate.value is not None:
        parts.append(f"{percent(metric.challenger_win_rate.value)} by the paper's rule")
    if metric.regression and metric.regression.overall:
        parts.append(f"on the baseline {describe_change(metric.regression.overall)}")
    return f"{name} roster: {'; '.join(parts)}."
