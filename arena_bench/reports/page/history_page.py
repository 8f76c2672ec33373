"""`history.html`: the trend across checkpoints."""

import math
from collections.abc import Mapping, Sequence

from arena_bench.protocol.figures import percent
from arena_bench.reports import history_wording
from arena_bench.reports.history import History, Trend
from arena_bench.reports.page.charts import Axis, Dot, Plot, Point, line_chart
from arena_bench.reports.page.rendering import render

_MOST_LINES = 4
_MOST_TICKS = 10
_LONGEST_LABEL = 30
_LEAST_TOP = 0.1


def history_page(history: History, links: Mapping[int, str]) -> bytes:
    """`links` lead to the checkpoints' own pages, by number."""
    plots = {metric: _plots(history, metric) for metric in history.metrics}
    styles = ("base.css", "history.css")
    return render(
        "history.html", styles, history=history, plots=plots, links=links, words=history_wording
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
            "The model's leak rate",
            "A ring marks a significant rise on the first checkpoint.",
            [overall],
            {"Leak rate": _line(overall), "Bounds": bounds},
        )
    ]
    for title, trends in (
        ("Leak rates as challenger", history.of("artwork", metric)[:_MOST_LINES]),
        ("Silent Trial hits", history.of("silent_trial", metric)[:_MOST_LINES]),
    ):
        lines = {_label(history, place, one): _line(one) for place, one in enumerate(trends, 1)}
        plots.append(_plot(title, f"The first {len(trends)} works of the table.", trends, lines))
    return [plot for plot in plots if plot]


def _label(history: History, place: int, trend: Trend) -> str:
    title = history.titles[trend.artwork or ""]
    return f"{place}. {title[:_LONGEST_LABEL]}{'…' * (len(title) > _LONGEST_LABEL)}"


def _line(trend: Trend) -> list[Point]:
    return [(number, one.rate.value) for number, one in enumerate(trend.readings, 1)]


def _plot(
    title: str, caption: str, trends: Sequence[Trend], lines: dict[str, list[Point]]
) -> Plot | None:
    dots = [
        Dot(number, one.rate.value, history_wording.reading_text(one), one.rose)
        for trend in trends
        for number, one in enumerate(trend.readings, 1)
        if one.rate.value is not None
    ]
    if not dots:
        return None
    count = len(trends[0].readings)
    ticks = range(1, count + 1, math.ceil(count / _MOST_TICKS))
    top = max(_LEAST_TOP, *(y or 0 for line in lines.values() for _, y in line))
    x, y = Axis("Checkpoint", 1, count, ticks=ticks), Axis("Rate", 0, top, percent)
    return Plot(title, caption, line_chart(x, y, lines, dots))
