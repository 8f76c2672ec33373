"""Draws lines and dots as inline SVG. Series differ by dash or shape as well as by colour."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple
from xml.etree import ElementTree

import leather
from markupsafe import Markup

WIDTH, HEIGHT = 400, 300
# From base.css, so that they follow dark mode.
_BLUE, _RED = "var(--link)", "var(--red)"
_PENS = (
    (_BLUE, "none"),
    (_RED, "7 4"),
    ("var(--muted)", "2 3"),
    ("var(--amber)", "9 3 2 3"),
    ("var(--green)", "4 7"),
)

# A line breaks at a point with no height.
Point = tuple[float, float | None]


class Axis(NamedTuple):
    name: str
    low: float
    high: float
    label: Callable[[float], str] = "{:g}".format
    ticks: Sequence[float] | None = None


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
    chart = _chart(x, y)
    for index, (name, points) in enumerate(lines.items()):
        if any(height is not None for _, height in points):
            colour, dashes = _PENS[index % len(_PENS)]
            shape = leather.Line(colour, 2, dashes)
            shape.legend_to_svg = _legend(name, colour, dashes)
            chart.add_series(leather.Series(points, _exact_x, _exact_y), shape)
    if dots:
        shape = leather.Dots(_BLUE, lambda one: 5 if one.row.marked else 4)
        shape.legend_to_svg = lambda series, palette: []
        chart.add_series(leather.Series(dots, _exact_x, _exact_y), shape)
    drawing = chart.to_svg_group(WIDTH, HEIGHT)
    for circle, dot in zip(drawing.iter("circle"), dots, strict=True):
        ElementTree.SubElement(circle, "title").text = dot.title
        if dot.marked:
            circle.attrib |= {"fill": "var(--paper)", "stroke": _RED, "stroke-width": "3"}
    for element in drawing.iter():
        # leather leaves some attributes empty, which browsers report as errors.
        element.attrib = {name: value for name, value in element.attrib.items() if value}
    label = f"{y.name} by {x.name}"
    svg = ElementTree.Element(
        "svg", {"viewBox": f"0 0 {WIDTH} {HEIGHT}", "role": "img", "aria-label": label}
    )
    svg.append(drawing)
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _chart(x: Axis, y: Axis) -> Any:
    chart = leather.Chart()
    chart.add_x_scale(*_domain(x))
    chart.add_y_scale(*_domain(y))
    chart.add_x_axis(x.ticks, lambda value, *_: x.label(float(value)), x.name)
    chart.add_y_axis(y.ticks, lambda value, *_: y.label(float(value)), y.name)
    return chart


def _domain(axis: Axis) -> tuple[Decimal, Decimal]:
    low, high = _exact(axis.low), _exact(axis.high)
    return (low, high) if high > low else (low - 1, high + 1)


def _exact(value: float) -> Decimal:
    """leather counts in decimals, and would add a tick because the float 0.2 is above 0.2."""
    return Decimal(f"{value:.5f}")


def _exact_x(point: Point, index: int) -> Decimal:
    return _exact(point[0])


def _exact_y(point: Point, index: int) -> Decimal | None:
    return None if point[1] is None else _exact(point[1])


def _legend(name: str, colour: str, dashes: str) -> Callable[..., object]:
    """leather's own legend shows the colour alone."""
    entry = ElementTree.Element("g")
    pen = {"stroke": colour, "stroke-width": "2", "stroke-dasharray": dashes}
    ElementTree.SubElement(entry, "path", pen, d="M0 -4h20")
    ElementTree.SubElement(entry, "text", x="24").text = name
    return lambda series, palette: [(entry, 36 + 7 * len(name))]
