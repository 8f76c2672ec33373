"""The summary at the end of a run. It fits one screen however many cases failed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from arena_bench.protocol.figures import describe_change, percent
from arena_bench.protocol.statistics import Rate
from arena_bench.reports import artist_table, wording
from arena_bench.reports.artist_table import ArtistTable
from arena_bench.reports.artists import BLOCKING, artists_of
from arena_bench.reports.report import MetricReport, Report, RunVerdict
from arena_bench.reports.story import Account, Story, story_of
from arena_bench.reports.telling.accounts import sums_up
from arena_bench.reports.telling.lines import TO_EXPLAIN, line_text, prompt_text
from arena_bench.reports.telling.terms import Terms, joined, short

_MOST_FINDINGS = 3
_MOST_LINES = 3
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


def terminal_summary(report: Report, paths: Sequence[str]) -> TerminalSummary:
    parts = [*_story(story_of(report)), *_notes(report.notes), *(plain(p, "dim") for p in paths)]
    return TerminalSummary(report.verdict, Group(*parts), Group(*_figures(report)))


def _story(story: Story) -> Iterator[RenderableType]:
    yield plain(story.decision, f"bold {_COLOURS.get(story.verdict, 'red')}")
    if story.why:
        yield plain(story.why, "bold")
    if story.scope.facts:
        yield plain(story.what_a_leak_is)
    yield from map(plain, story.caveats)
    yield from _accounts(story.findings + story.not_blocking, story.next_step)
    yield Text.assemble(("Next: ", "bold"), plain(story.next_step))
    if command := next((one.explain for one in story.findings if one.explain), None):
        yield plain(f"{TO_EXPLAIN}:")
        yield Text(f"  {wording.printable(command)}", no_wrap=True, overflow="ignore")
    if story.verdict == "pass":
        yield from _scope(story)
    facts = (f"{one.label}: {one.text}." for one in story.scope.facts if one.label == "Images")
    if counts := " ".join([story.tally, *facts]).strip():
        yield plain(counts, "dim")


def _accounts(accounts: Sequence[Account], advised: str) -> Iterator[RenderableType]:
    of_works = {one.label for one in accounts if one.work}
    shown = [one for one in accounts if not (sums_up(one.case) and one.label in of_works)]
    shown = shown[:_MOST_FINDINGS]
    each = max(1, _MOST_LINES // max(1, sum(bool(one.lines) for one in shown)))
    yield Text()
    for one in shown:
        yield Text.assemble((f"{one.label.capitalize()}: ", "bold"), plain(one.heading))
        untold = [line for line in one.lines if line.label not in one.sentence]
        lines = [one.sentence, *(line_text(line, _LONGEST_LABEL) for line in untold[:each])]
        if one.examples and not one.lines:
            lines.append(prompt_text(one.examples[0].made, _LONGEST_LABEL))
        if one.next_step not in advised:
            lines.append(one.next_step)
            advised += one.next_step
        yield Padding(plain("\n".join(lines)), (0, 0, 0, 2), expand=False)
    if more := len(accounts) - len(shown):
        yield plain(f"The report has {wording.counted(more, 'more finding')}.")
    if shown:
        yield Text()


def _scope(story: Story) -> Iterator[RenderableType]:
    yield Text()
    yield plain(" ".join([story.scope.covers, *story.scope.not_covered]).strip())
    table = Table.grid(padding=(0, 1))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for fact in story.scope.facts:
        if fact.label != "Images":
            table.add_row(plain(fact.label), plain(fact.text))
    yield table


def _notes(notes: Sequence[str]) -> Iterator[RenderableType]:
    yield from (plain(f"Note: {note}") for note in notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        yield plain(f"The report has {len(notes) - _MOST_NOTES} more notes.")


def _figures(report: Report) -> Iterator[RenderableType]:
    table, terms = artist_table.artist_table(report, artists_of(report)), Terms.of(report)
    if any(row.status != "untested" for row in table.rows):
        yield _artists(table)
    yield from (plain(_paper(n, one, terms)) for n, one in report.metrics.items() if one.ledger)
    if judge := wording.judge_text(report):
        yield plain(judge)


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
        lines = [(short(row.name), row.status, row.witness, *map(_rate, row.rates))]
        # An only work's rates are its artist's.
        works = [one for one in row.works if one.status in BLOCKING and len(row.works) > 1]
        lines += (
            (f"  {short(one.title)}", one.status, "", *map(_rate, one.rates))
            for one in works[:_MOST_WORKS_AN_ARTIST]
        )
        for cells in lines:
            table.add_row(*map(plain, cells))
    return table


def _rate(rate: Rate | None) -> str:
    """Narrow enough for five columns. The bounds are rounded outwards."""
    if not rate or rate.value is None or rate.interval is None:
        return artist_table.NOT_MEASURED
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
