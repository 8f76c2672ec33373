"""A history in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from arena_bench.reports import history_wording as words
from arena_bench.reports.history import History, Trend
from arena_bench.reports.terminal import plain

_MOST_RISES = 10


def history_summary(history: History) -> RenderableType:
    return Group(*_parts(history))


def _parts(history: History) -> Iterator[RenderableType]:
    yield from (plain(line, "bold") for line in words.headlines(history))
    yield from _outcomes(history)
    rises = words.rises(history)
    yield plain(f"\n{words.trend_heading(history)}", "bold")
    yield from (plain(f"- {words.rise_text(history, one)}") for one in rises[:_MOST_RISES])
    if len(rises) > _MOST_RISES:
        yield plain(f"- and {len(rises) - _MOST_RISES} more, in the tables")
    yield from _table(
        "Checkpoints",
        ("", "model", "verdict", "report"),
        ((str(one.number), one.model, one.verdict, one.path) for one in history.checkpoints),
    )
    for metric in history.metrics:
        yield from _metric(history, metric)
    yield plain(f"\n{words.HOW_IT_IS_MEASURED}", "dim")


def _outcomes(history: History) -> Iterator[RenderableType]:
    for section in words.sections(history):
        if section.artists:
            yield plain(f"\n{section.title}", "bold")
        for one in section.artists:
            yield plain(f"  {one.artist}")
            yield from (plain(f"    {words.leak_text(leak)}") for leak in one.leaks)
    for title, lines in (
        ("What differs between the runs", words.difference_lines(history)),
        ("Imitation when named", words.imitation_lines(history)),
    ):
        if lines:
            yield plain(f"\n{title}", "bold")
            yield from (plain(f"  {line}") for line in lines)


def _metric(history: History, metric: str) -> Iterator[RenderableType]:
    (overall,) = history.of("model", metric)
    yield from _table(
        f"{metric}: the model",
        ("", "leak rate", "change, in points", ""),
        (
            (str(n), words.reading_text(one), words.change_text(one), "rose" if one.rose else "")
            for n, one in enumerate(overall.readings, 1)
        ),
    )
    header = ("artwork", "first", "last", "change, in points", "began")
    yield from _table(
        f"{metric}: leak rates as challenger",
        (*header, "rank"),
        ((*_row(trend), words.rank_text(trend)) for trend in history.of("artwork", metric)),
    )
    for kind, noun in history.other_kinds.items():
        trends = history.of(kind, metric)
        risen = [trend for trend in trends if trend.began]
        title = f"{metric}: {len(risen)} of {len(trends)} {noun}s rose significantly"
        yield from _table(title, header, map(_row, risen))


def _row(trend: Trend) -> tuple[str, ...]:
    first, *_, last = trend.readings
    rates = map(words.reading_text, (first, last))
    return (
        trend.artwork or trend.artist or "",
        *rates,
        words.change_text(last),
        str(trend.began or ""),
    )


def _table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]]
) -> Iterator[RenderableType]:
    table = Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    yield plain(f"\n{title}", "bold")
    if table.row_count:
        yield table
