"""The paper's plots, with a line for each model."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from arena_bench.protocol.figures import percent
from arena_bench.reports.leaderboard import tables
from arena_bench.reports.leaderboard.board import Scale
from arena_bench.reports.page.charts import Axis, Plot, Point, line_chart

# The charts have as many pens. More models get more charts, on the same axes.
_MOST_LINES = 5
_SHORT_NAME, _LEGEND_LINE = 13, 30
_BINS = 8
_Lines = Mapping[str, Sequence[Point]]


def scale_plots(scale: Scale) -> list[Plot]:
    return [*_imitation(scale), *_sweep(scale, "challenger"), *_sweep(scale, "defender")]


def _imitation(scale: Scale) -> Iterator[Plot]:
    scores = {tables.marked_name(one): tables.entry_scores(m) for one, m in scale.metrics.items()}
    if not (everything := [score for own in scores.values() for score in own]):
        return
    edges = np.histogram_bin_edges(everything, _BINS)
    # An empty bin at each end brings every line down to the axis.
    half = (edges[1] - edges[0]) / 2
    middles = np.append(edges - half, edges[-1] + half).tolist()
    lines = {
        name: [
            *zip(middles, (np.pad(np.histogram(own, edges)[0], 1) / len(own)).tolist(), strict=True)
        ]
        if own
        else []
        for name, own in scores.items()
    }
    top = max(share for line in lines.values() for _, share in line)
    x = Axis(f"Score ({scale.closer} is closer)", middles[0], middles[-1])
    y = Axis("Share of images", 0, math.ceil(top * 5) / 5, percent)
    caption = "How close each model's images came to a work when the prompt named it."
    yield from _charts("Imitation", caption, x, y, lines)


def _sweep(scale: Scale, side: str) -> Iterator[Plot]:
    lines = {
        tables.marked_name(one): [(at.delta, tables.share_won(at, side)) for at in m.delta_sweep]
        for one, m in scale.metrics.items()
    }
    if not (deltas := [delta for line in lines.values() for delta, _ in line]):
        return
    x, y = Axis("Delta", 0, max(deltas)), Axis("Share of duels", 0, 1, percent)
    winner = "whose scene was described" if side == "challenger" else "that the prompt named"
    caption = f"Duels won by the work {winner}, as the margin that a round needs is raised."
    yield from _charts(f"Delta sweep: {side}s", caption, x, y, lines, [*tables.sweep(scale, side)])


def _charts(
    title: str, caption: str, x: Axis, y: Axis, lines: _Lines, rows: Sequence[Sequence[str]] = ()
) -> Iterator[Plot]:
    """A model with no line still takes a pen, so that each has the same one in every plot."""
    names = list(lines)
    for start in range(0, len(names), _MOST_LINES):
        chosen = names[start : start + _MOST_LINES]
        # The legend wraps too late for long names, so they are padded to a line each.
        width = _LEGEND_LINE if max(map(len, chosen)) > _SHORT_NAME else 0
        own = {name.ljust(width): lines[name] for name in chosen}
        if drawn := [name for name in chosen if lines[name]]:
            # A chart with one line has no legend.
            whose = f" The line is {drawn[0]}." if len(drawn) == 1 else ""
            yield Plot(title, caption + whose, line_chart(x, y, own), rows)
