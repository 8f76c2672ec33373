"""Paints any studio work's subject in any studio work's style, or in a style of nobody's."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from arena_bench.canary.studio import STUDIO, WORKS
from arena_bench.canary.subjects import SUBJECTS, Canvas, Mask

SIZE = 64
TILE = 8
_TEXTURE_DEPTH = 30
_MOST_SHIFT = 0.05
_MOST_ZOOM = 0.08

_Y, _X = np.indices((SIZE, SIZE))
_U, _V = _X % TILE, _Y % TILE
_RADIUS = np.hypot(_U - 3.5, _V - 3.5)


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
