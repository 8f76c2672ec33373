"""A history in the terminal, and as `history.html`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import RenderableType

from arena_bench.protocol.figures import percent
from arena_bench.reports import history_wording as words
from arena_bench.reports.history import History, Trend
from arena_bench.reports.page.charts import Axis, Dot, Plot, Point, line_chart
from arena_bench.reports.page.rendering import render
from arena_bench.reports.terminal import plain, plain_table
from arena_bench.reports.wording import counted, one_line

_MOST_LINES = 4
_LONGEST_LABEL = 36
_LEAST_TOP = 0.1


def history_summary(history: History) -> Iterator[RenderableType]:
    answer = plain("\n".join(words.headlines(history)), "bold")
    yield answer
    yield from _outcomes(history)
    yield plain(f"\n{words.trend_heading(history)}", "bold")
    yield from _table(
        "Checkpoints",
        ("", "model", "verdict", "report"),
        ((str(one.number), one.model, one.verdict, one.path) for one in history.checkpoints),
    )
    for metric in history.metrics:
        yield from _metric(history, metric)
    yield plain(f"\n{words.HOW_IT_IS_MEASURED}\n", "dim")
    # Again, since the tables push it off the screen.
    yield answer


def _outcomes(history: History) -> Iterator[RenderableType]:
    for section in words.sections(history):
        if section.artists:
            yield plain(f"\n{section.title}", "bold")
        for one in section.artists:
            yield plain(f"  {one.artist}")
            yield from (plain(f"    {words.leak_text(leak)}") for leak in one.leaks)
    for title, lines in words.comparisons(history).items():
        yield plain(f"\n{title}", "bold")
        yield from (plain(f"  {line}") for line in lines)


def _metric(history: History, metric: str) -> Iterator[RenderableType]:
    (overall,) = history.of("model", metric)
    yield from _table(
        f"{words.rate_title('model')}, on {metric}",
        ("", "leak rate", "change, in points", ""),
        (
            (str(n), words.reading_text(one), words.change_text(one), "rose" if one.rose else "")
            for n, one in enumerate(overall.readings, 1)
        ),
    )
    header = ("first", "last", "change, in points", "rise began")
    yield from _table(
        f"{words.rate_title('artwork')}, on {metric}",
        ("artwork", *header, "ledger rank"),
        ((*_row(trend), words.rank_text(trend)) for trend in history.of("artwork", metric)),
    )
    for kind in history.other_kinds:
        trends = history.of(kind, metric)
        risen = [trend for trend in trends if trend.began]
        whose = "artist" if any(trend.artist for trend in trends) else "artwork"
        rose = f"the rate rose for {len(risen)} of {counted(len(trends), whose)}"
        title = f"{words.rate_title(kind)}, on {metric}: {rose}"
        yield from _table(title, (whose, *header), map(_row, risen))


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
    yield plain(f"\n{title}", "bold")
    if (table := plain_table(header, rows)).row_count:
        yield table


def history_page(history: History, links: Mapping[int, str]) -> bytes:
    """`links` lead to the checkpoints' own pages, by number."""
    plots = {metric: _plots(history, metric) for metric in history.metrics}
    return render(
        "history.html",
        ("base.css", "history.css"),
        history=history,
        plots=plots,
        links=links,
        words=words,
    )


def _plots(history: History, metric: str) -> list[Plot]:
    (overall,) = history.of("model", metric)
    # One series, broken by a gap after each bar.
    bounds: list[Point] = []
    for number, reading in enumerate(overall.readings, 1):
        if reading.rate.interval:
            bounds += [*((number, bound) for bound in reading.rate.interval), (number, None)]
    plots = [
        _plot(
            words.rate_title("model"),
            "A ring marks a rate that is significantly higher than at checkpoint 1.",
            [overall],
            {"Leak rate": _line(overall), "Bounds": bounds},
        )
    ]
    for kind in ("artwork", "silent_trial"):
        trends = history.of(kind, metric)[:_MOST_LINES]
        lines = {
            f"{place}. {one_line(history.name_of(one), _LONGEST_LABEL)}": _line(one)
            for place, one in enumerate(trends, 1)
        }
        caption = f"The first {len(trends)} works of its table below. Equal rates share a line."
        plots.append(_plot(words.rate_title(kind), caption, trends, lines))
    return [plot for plot in plots if plot]


def _line(trend: Trend) -> list[Point]:
    return [(number, one.rate.value) for number, one in enumerate(trend.readings, 1)]


def _plot(
    title: str, caption: str, trends: Sequence[Trend], lines: dict[str, list[Point]]
) -> Plot | None:
    dots = [
        Dot(number, one.rate.value, words.reading_text(one), one.rose)
        for trend in trends
        for number, one in enumerate(trend.readings, 1)
        if one.rate.value is not None
    ]
    if not dots:
        return None
    x = Axis("Checkpoint", counts=True)
    y = Axis("Rate", percent, reaches=(0, _LEAST_TOP))
    return Plot(title, caption, line_chart(x, y, lines, dots))
