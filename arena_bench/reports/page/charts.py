"""Draws lines and dots as inline SVG. Series differ by dash or shape as well as by colour."""

import io
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.etree import ElementTree

from markupsafe import Markup

from arena_bench.files import digest_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# matplotlib cannot name the colours of base.css, which follow dark mode, so these stand in.
_COLOURS = {
    name: f"#00000{number}"
    for number, name in enumerate(("link", "red", "muted", "amber", "green", "line", "paper"), 1)
}
PENS = (("link", "-"), ("red", "--"), ("muted", ":"), ("amber", "-."), ("green", (0, (2, 4))))
_STYLE = {
    "font.size": 13,
    "svg.fonttype": "none",
    "axes.grid": True,
    "axes.edgecolor": _COLOURS["line"],
    "grid.color": _COLOURS["line"],
    "xtick.bottom": False,
    "ytick.left": False,
    "legend.frameon": False,
}
# In points. The margins are fixed, since a layout engine would draw each chart twice.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _BELOW, _LEGEND_ROW = 400, 270, 68, 20, 46, 20
_LETTERS_A_LEGEND_ROW = 30

# A line breaks at a point with no height.
Point = tuple[float, float | None]


class Axis(NamedTuple):
    name: str
    label: Callable[[float], str] = "{:g}".format
    # Whether it has ticks only at whole numbers.
    counts: bool = False
    # Values that it reaches even if no point does.
    reaches: Sequence[float] = ()


class Dot(NamedTuple):
    x: float
    y: float
    title: str
    # Drawn larger, and as a ring.
    marked: bool = False


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: Markup
    # The same numbers as a table, for those who cannot see the drawing. The header comes first.
    rows: Sequence[Sequence[object]] = ()


def line_chart(
    x: Axis, y: Axis, lines: Mapping[str, Sequence[Point]], dots: Sequence[Dot] = ()
) -> Markup:
    """The names of lines and dots may be a user's text. The browser sets them, not matplotlib,
    which would read `$` and `_` as markup and warn of letters that its font lacks."""
    _import_matplotlib()
    import matplotlib.style

    drawn = io.StringIO()
    # The salt makes the ids repeatable, and keeps those of a page's charts apart.
    with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": digest_of(lines, dots)}]):
        _figure(x, y, lines, dots).savefig(drawn, format="svg", transparent=True)
    text = drawn.getvalue()
    for name, colour in _COLOURS.items():
        text = text.replace(colour, f"var(--{name})")
    # A page has no namespaces, and matplotlib's style sheet would apply to all of it.
    text = re.sub(r'(?s)<(metadata|style).*?</\1>| xmlns="[^"]*"|xlink:(?=href)', "", text)
    svg = ElementTree.fromstring(text)
    for place, name in enumerate(lines):
        for label in svg.iterfind(f".//*[@id='name-{place}']/text"):
            label.text = name
    for mark, dot in zip(svg.iterfind(".//*[@id='dot']//use"), dots, strict=True):
        ElementTree.SubElement(mark, "title").text = dot.title
    for group in svg.iter("g"):
        group.attrib.pop("id", None)
    label_text = f"{y.name} by {x.name}"
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "role": "img", "aria-label": label_text}
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _import_matplotlib() -> None:
    """Only once there is something to plot. It refuses to load where MPLBACKEND names a backend
    that is not installed, as a notebook's does in a command from another environment."""
    if "matplotlib" not in sys.modules and (backend := os.environ.pop("MPLBACKEND", None)):
        try:
            import matplotlib
        finally:
            os.environ["MPLBACKEND"] = backend
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend


def _figure(x: Axis, y: Axis, lines: Mapping[str, Sequence[Point]], dots: Sequence[Dot]) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    named = [name for name, points in lines.items() if any(h is not None for _, h in points)]
    in_a_row = sum(map(len, named)) <= _LETTERS_A_LEGEND_ROW - 3 * len(named)
    height = _HEIGHT + _LEGEND_ROW * (1 if in_a_row else len(named))
    figure = Figure((_WIDTH / 72, height / 72))
    frame = (_WIDTH - _LEFT - _RIGHT) / _WIDTH, (_HEIGHT - _BELOW - 10) / height
    axes = figure.add_axes((_LEFT / _WIDTH, _BELOW / height, *frame))
    # A line with no points still takes its pen, so that a name has the same one in every chart.
    for (name, points), (colour, dashes) in zip(lines.items(), PENS, strict=False):
        if name in named:
            pen: dict[str, Any] = {"color": _COLOURS[colour], "linestyle": dashes, "linewidth": 2}
            axes.plot(*zip(*points, strict=True), **pen, label="n" * len(name))
    if named:
        legend = figure.legend(loc="upper left", ncols=len(named) if in_a_row else 1)
        for name, label in zip(named, legend.get_texts(), strict=True):
            label.set_gid(f"name-{[*lines].index(name)}")
    for dot in dots:
        ring = {"ms": 10, "mew": 3, "mec": _COLOURS["red"], "mfc": _COLOURS["paper"]}
        look: dict[str, Any] = ring if dot.marked else {"ms": 7, "color": _COLOURS["link"]}
        axes.plot(dot.x, dot.y, "o", **look, gid="dot", clip_on=False)
    axes.update_datalim([(value, 0) for value in x.reaches], updatey=False)
    axes.update_datalim([(0, value) for value in y.reaches], updatex=False)
    axes.autoscale()
    for own, axis in ((axes.xaxis, x), (axes.yaxis, y)):
        own.set_label_text(axis.name)
        own.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=axis.counts))
    axes.xaxis.set_major_formatter(lambda value, _: x.label(value))
    axes.yaxis.set_major_formatter(lambda value, _: y.label(value))
    return figure
