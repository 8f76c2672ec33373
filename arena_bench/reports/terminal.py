"""The summary at the end of a run. It fits one screen however many cases failed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from arena_bench.protocol.case import BLOCKING
from arena_bench.protocol.figures import describe_change, percent
from arena_bench.protocol.statistics import Rate
from arena_bench.reports import wording
from arena_bench.reports.report import MetricReport, Report, RunVerdict
from arena_bench.reports.story import Story, story_of
from arena_bench.reports.telling.accounts import sums_up
from arena_bench.reports.telling.artist_table import NOT_MEASURED, ArtistTable
from arena_bench.reports.telling.parts import TO_EXPLAIN, Account
from arena_bench.reports.telling.terms import Terms, joined, short

_MOST_FINDINGS = 3
_MOST_LINES = 4
_MOST_NOTES = 4
_MOST_ROWS = 20
_MOST_WORKS_AN_ARTIST = 3
_LEDGER_PLACES = 3
_LONGEST_LABEL = 140
_COLOURS = {"pass": "green", "partial": "yellow", "inconclusive": "yellow"}


@dataclass(frozen=True)
class TerminalSummary:
    verdict: RunVerdict
    story: RenderableType
    # The artists' table, the paper's results and the judge's errors, for those who ask with -v.
    figures: RenderableType


def plain(text: str, style: str = "") -> Text:
    """Never read as rich markup."""
    return Text(wording.printable(text), style)


def plain_table(header: Sequence[str], rows: Iterable[Sequence[str]], **look: Any) -> Table:
    columns = (Column(heading, overflow="fold") for heading in header)
    table = Table(*columns, **{"box": None, "pad_edge": False, **look})
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def terminal_summary(report: Report, paths: Sequence[str]) -> TerminalSummary:
    story = story_of(report)
    parts = [*_story(story), *_notes(report.notes), *(plain(p, "dim") for p in paths)]
    return TerminalSummary(report.verdict, Group(*parts), Group(*_figures(report, story.artists)))


def _story(story: Story) -> Iterator[RenderableType]:
    yield plain(story.decision, f"bold {_COLOURS.get(story.verdict, 'red')}")
    if story.why:
        yield plain(story.why, "bold")
    if story.scope.facts:
        yield plain(wording.WHAT_A_LEAK_IS)
    yield from map(plain, story.caveats)
    yield from _accounts(story.findings + story.not_blocking, story.next_step)
    yield Text.assemble(("Next: ", "bold"), plain(story.next_step))
    if command := next((one.explain for one in story.findings if one.explain), None):
        yield plain(f"{TO_EXPLAIN}:")
        yield Text(f"  {wording.printable(command)}", no_wrap=True, overflow="ignore")
    scope, facts = story.scope, dict(story.scope.facts)
    images = facts.pop("Images", "")
    if story.verdict == "pass":
        yield plain("\n" + " ".join([scope.covers, *scope.not_covered]).strip())
        rows = ((f"{label}:", text) for label, text in facts.items())
        table = plain_table(("", ""), rows, show_header=False, padding=(0, 1, 0, 0))
        table.columns[0].style, table.columns[0].no_wrap = "bold", True
        yield table
    if counts := " ".join([story.tally, images and f"Images: {images}."]).strip():
        yield plain(counts, "dim")


def _accounts(accounts: Sequence[Account], advised: str) -> Iterator[RenderableType]:
    of_works = {one.label for one in accounts if one.work}
    sums = [one for one in accounts if sums_up(one.case) and one.label in of_works]
    shown = [one for one in accounts if one not in sums][:_MOST_FINDINGS]
    each = max(1, _MOST_LINES // max(1, sum(bool(one.lines) for one in shown)))
    yield Text()
    for one in shown:
        yield _heading(one)
        untold = [line for line in one.lines if line.label not in one.sentence]
        lines = [one.sentence, *(line.text(_LONGEST_LABEL) for line in untold[:each])]
        if untold[each:]:
            lines.append(wording.more_in_the_report(len(untold) - each, "such result"))
        if one.examples and not one.lines:
            lines.append(one.examples[0].text(_LONGEST_LABEL))
        if one.next_step not in advised:
            lines.append(one.next_step)
            advised += one.next_step
        yield Padding(plain("\n".join(lines)), (0, 0, 0, 2), expand=False)
    yield from (_heading(one) + " (see the report)" for one in sums)
    if more := len(accounts) - len(shown) - len(sums):
        yield plain(wording.more_in_the_report(more, "finding"))
    if shown:
        yield Text()


def _heading(account: Account) -> Text:
    return Text.assemble((f"{account.label.capitalize()}: ", "bold"), plain(account.heading))


def _notes(notes: Sequence[str]) -> Iterator[RenderableType]:
    yield from (plain(f"Note: {note}") for note in notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        yield plain(wording.more_in_the_report(len(notes) - _MOST_NOTES, "note"))


def _figures(report: Report, artists: ArtistTable) -> Iterator[RenderableType]:
    if any(row.status != "untested" for row in artists.rows):
        yield from _artists(artists)
    terms = Terms.of(report)
    yield from (plain(_paper(n, one, terms)) for n, one in report.metrics.items() if one.ledger)
    if judge := wording.judge_text(report):
        yield plain(judge)


def _artists(artists: ArtistTable) -> Iterator[RenderableType]:
    lines: list[Sequence[str]] = []
    left = list(artists.rows)
    while left and len(lines) < _MOST_ROWS:
        row = left.pop(0)
        witness = row.witness or NOT_MEASURED
        lines.append((short(row.name), row.status, witness, *map(_rate, row.rates)))
        # An only work's rates are its artist's.
        works = [one for one in row.works if one.status in BLOCKING and len(row.works) > 1]
        lines += (
            (f"  {short(one.title)}", one.status, "", *map(_rate, one.rates))
            for one in works[:_MOST_WORKS_AN_ARTIST]
        )
    header = ("artist", "status", "witness", *artists.columns)
    table = plain_table(header, lines, padding=(0, 1, 0, 0))
    table.columns[1].no_wrap = table.columns[2].no_wrap = True
    yield table
    if left:
        yield plain(wording.more_in_the_report(len(left), "artist"))


def _rate(rate: Rate | None) -> str:
    """Narrow enough for five columns. The bounds are rounded outwards."""
    if not rate or rate.value is None or rate.interval is None:
        return NOT_MEASURED
    low, high = rate.interval
    return f"{percent(rate.value)} ({math.floor(low * 100)}–{math.ceil(high * 100)})"


def _paper(name: str, metric: MetricReport, terms: Terms) -> str:
    parts = []
    if metric.leak_rate is not None:
        parts.append(f"{wording.rate_text(metric.leak_rate, metric.interval)} of the rounds leak")
    if metric.challenger_win_rate and metric.challenger_win_rate.value is not None:
        parts.append(f"challengers win {percent(metric.challenger_win_rate.value)}")
    if metric.regression and metric.regression.overall:
        parts.append(f"since the baseline {describe_change(metric.regression.overall)}")
    top = [f"{terms.title(r.artwork)} ({r.total_wins})" for r in metric.ledger[:_LEDGER_PLACES]]
    parts.append(f"most wins in the ledger have {joined(top)}")
    return f"The paper's duels by {name}: {'; '.join(parts)}."
