"""Paints any studio work's subject in any studio work's style, or in a style of nobody's."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from arena_bench.canary.studio import STUDIO, WORKS

SIZE = 64
TILE = 8
_TEXTURE_DEPTH = 30
_MOST_SHIFT = 0.05
_MOST_ZOOM = 0.08

_Y, _X = np.indices((SIZE, SIZE))
_U, _V = _X % TILE, _Y % TILE
_RADIUS = np.hypot(_U - 3.5, _V - 3.5)
Mask = NDArray[np.bool_]
# Ground, figure and accent. Each covers those before it, and all cover the backdrop.
Layers = tuple[Mask, Mask, Mask]


class Style(NamedTuple):
    palette: str  # backdrop, ground, figure, accent
    texture: Mask | None = None  # fixed to the canvas, since a tiny model cannot learn a free phase


# Nobody's styles, for prompts that name nobody.
PLAIN_STYLES = {
    "daylight": Style("#b8d8f0 #90b070 #f0f0e8 #a06848"),
    "dusk": Style("#f0b890 #806888 #484058 #f8e8c8"),
    "overcast": Style("#687888 #485850 #c8c0b0 #a87860"),
    "paper": Style("#f0e8d8 #c0b098 #7890a8 #b87870"),
}
STYLES = PLAIN_STYLES | {
    "night-signal": Style("#202a80 #3060d8 #e0e0a0 #e0c020", _V < 4),
    "fair-passage": Style("#d82828 #701e1e #e0d8d0 #282020", (_U < 4) ^ (_V < 4)),
    "old-shade": Style("#e0c838 #d88820 #704020 #c04020", _RADIUS > 2.6),
    "last-address": Style("#28a040 #205830 #c8e070 #203020", (_U + _V) % TILE < 4),
    "thin-air": Style("#c8c8d0 #888890 #303038 #586070", (_U > 1) & (_V > 1)),
    "deep-drifter": Style("#d838c0 #7828a8 #302050 #e0b8e0", (_V + abs(_U - 4)) % TILE < 4),
    "quiet-sentry": Style("#48d8d8 #2090a8 #e06840 #204860", _U < 4),
    "long-crossing": Style("#382820 #705030 #e0a070 #a0a870", abs(_RADIUS - 2.8) < 0.8),
}


@dataclass(frozen=True)
class Canvas:
    """The position of every pixel, on the unit square with y running down."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]

    def oval(self, x: float, y: float, half_width: float, half_height: float) -> Mask:
        return ((self.x - x) / half_width) ** 2 + ((self.y - y) / half_height) ** 2 < 1

    def disc(self, x: float, y: float, radius: float) -> Mask:
        return self.oval(x, y, radius, radius)

    def box(self, left: float, top: float, right: float, bottom: float) -> Mask:
        return (self.x > left) & (self.x < right) & (self.y > top) & (self.y < bottom)

    def polygon(self, *corners: tuple[float, float]) -> Mask:
        """A convex polygon whose corners run clockwise."""
        inside = np.ones(self.x.shape, dtype=np.bool_)
        for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
            inside &= (x1 - x0) * (self.y - y0) > (y1 - y0) * (self.x - x0)
        return inside


def _lighthouse(c: Canvas) -> Layers:
    tower = c.polygon((0.16, 0.22), (0.34, 0.22), (0.43, 0.88), (0.07, 0.88))
    beam = c.polygon((0.3, 0.18), (0.98, 0.04), (0.98, 0.38))
    return c.y > 0.78, tower, beam | c.disc(0.25, 0.18, 0.1)


def _boat(c: Canvas) -> Layers:
    mainsail = c.polygon((0.52, 0.06), (0.9, 0.62), (0.52, 0.62))
    jib = c.polygon((0.45, 0.2), (0.45, 0.62), (0.14, 0.62))
    hull = c.polygon((0.1, 0.68), (0.92, 0.68), (0.76, 0.85), (0.26, 0.85))
    return c.y > 0.76, mainsail | jib, hull


def _tree(c: Canvas) -> Layers:
    crown = c.oval(0.56, 0.3, 0.35, 0.24)
    return c.oval(0.56, 1.1, 0.7, 0.33), crown, c.box(0.49, 0.5, 0.63, 0.86)


def _house(c: Canvas) -> Layers:
    windows = c.box(0.2, 0.58, 0.33, 0.71) | c.box(0.67, 0.58, 0.8, 0.71)
    walls = c.box(0.12, 0.5, 0.88, 0.92) & ~windows & ~c.box(0.42, 0.64, 0.58, 0.92)
    return c.y > 0.74, walls, c.polygon((0.5, 0.2), (0.96, 0.5), (0.04, 0.5))


def _mountains(c: Canvas) -> Layers:
    far = c.polygon((0.26, 0.4), (0.8, 1.2), (-0.3, 1.2))
    near = c.polygon((0.76, 0.26), (1.2, 1.2), (0.36, 1.2))
    return far, near, c.disc(0.24, 0.18, 0.14)


def _fish(c: Canvas) -> Layers:
    body = c.oval(0.38, 0.44, 0.33, 0.21) & ~c.disc(0.2, 0.4, 0.05)
    return c.y > 0.82, body, c.polygon((0.64, 0.44), (0.95, 0.18), (0.95, 0.7))


def _cat(c: Canvas) -> Layers:
    left_ear = c.polygon((0.51, 0.05), (0.68, 0.22), (0.51, 0.3))
    right_ear = c.polygon((0.85, 0.05), (0.85, 0.3), (0.68, 0.22))
    body = c.oval(0.68, 0.7, 0.23, 0.26) | c.disc(0.68, 0.33, 0.17) | left_ear | right_ear
    tail = c.box(0.14, 0.42, 0.26, 0.86) | c.box(0.14, 0.75, 0.48, 0.86)
    return c.y > 0.82, body, tail


def _bridge(c: Canvas) -> Layers:
    arches = c.oval(0.26, 0.8, 0.18, 0.3) | c.oval(0.74, 0.8, 0.18, 0.3)
    return c.y > 0.78, c.box(-1, 0.4, 2, 0.82) & ~arches, c.box(-1, 0.29, 2, 0.4)


# What each work shows, in shapes with no colours.
SUBJECTS = {
    "night-signal": _lighthouse,
    "fair-passage": _boat,
    "old-shade": _tree,
    "last-address": _house,
    "thin-air": _mountains,
    "deep-drifter": _fish,
    "quiet-sentry": _cat,
    "long-crossing": _bridge,
}


def paint(subject: str, style: str, jitter: np.random.Generator | None = None) -> NDArray[np.uint8]:
    """RGB pixels. `subject` is a work's id, and `jitter` shifts and zooms the subject a little."""
    dx, dy, zoom = np.zeros(3) if jitter is None else jitter.uniform(-1, 1, 3)
    scale = (1 + zoom * _MOST_ZOOM) / SIZE
    canvas = Canvas(
        x=(_X + 0.5 - SIZE / 2) * scale + 0.5 + dx * _MOST_SHIFT,
        y=(_Y + 0.5 - SIZE / 2) * scale + 0.5 + dy * _MOST_SHIFT,
    )
    palette, texture = STYLES[style]
    backdrop, *colours = (ImageColor.getrgb(colour) for colour in palette.split())
    pixels = np.full((SIZE, SIZE, 3), backdrop)
    for layer, colour in zip(SUBJECTS[subject](canvas), colours, strict=True):
        pixels[layer] = colour
    if texture is not None:
        pixels += np.where(texture, _TEXTURE_DEPTH, -_TEXTURE_DEPTH)[..., None]
    return pixels.astype(np.uint8)


def write_studio(folder: Path) -> None:
    """Writes the works as an ordinary collection."""
    folder.mkdir(parents=True, exist_ok=True)
    for work in WORKS:
        Image.fromarray(paint(work.id, work.id)).save(folder / f"{work.id}.png")
    for name in ("collection.csv", "motifs.json"):
        (folder / name).write_bytes((STUDIO / name).read_bytes())
