"""A tiny rendition of a picture as text, which a re-encoded or rescaled copy nearly shares."""

import base64
from collections.abc import Iterator, Sequence

from PIL import Image

# A thumbprint keeps brightness finer than colour, as lossy formats do.
_BRIGHTNESS_SIDE = 16
_COLOUR_SIDE = 8
# Of 255 levels. A halved JPEG of a flat 64 px picture moves them by up to 9 and 20.
_BRIGHTNESS_TOLERANCE = 16
_COLOUR_TOLERANCE = 32
# The distance between two patterns of length 1. It is a correlation of 0.98.
_COPY_WITHIN = 0.2
_BLOCK = 16


def thumbprint(picture: Image.Image) -> str:
    sides = (_BRIGHTNESS_SIDE, _COLOUR_SIDE, _COLOUR_SIDE)
    planes = (
        plane.resize((side, side), Image.Resampling.BILINEAR).tobytes()
        for plane, side in zip(picture.convert("YCbCr").split(), sides, strict=True)
    )
    return base64.b64encode(b"".join(planes)).decode()


def same_picture(thumbprint_a: str, thumbprint_b: str) -> bool:
    """True for a re-encoded or rescaled copy; false for another work."""
    try:
        a, b = base64.b64decode(thumbprint_a), base64.b64decode(thumbprint_b)
        gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
        brightness, colour = max(gaps[: _BRIGHTNESS_SIDE**2]), max(gaps[_BRIGHTNESS_SIDE**2 :])
    except ValueError:  # A report that was edited: not a thumbprint, so not known to match.
        return False
    return brightness <= _BRIGHTNESS_TOLERANCE and colour <= _COLOUR_TOLERANCE


def copies_among(thumbprints: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of each pair of copies, the earlier first.

    Any two pale drawings have nearly the same levels, so a copy must also have the same pattern.
    """
    import numpy as np
    from scipy.spatial import KDTree

    levels = np.array([list(base64.b64decode(one)) for one in thumbprints], dtype=np.float32)
    brightness, colour = np.split(levels, [_BRIGHTNESS_SIDE**2], axis=1)
    planes = (brightness, *np.split(colour, 2, axis=1))
    patterns = np.hstack([plane - plane.mean(axis=1, keepdims=True) for plane in planes])
    lengths = np.linalg.norm(patterns, axis=1)
    patterned = np.flatnonzero(lengths)
    patterns = patterns[patterned] / lengths[patterned, None]
    # Summing blocks never lengthens a distance, so the tree misses no pair, and it is fast in so
    # few dimensions.
    coarse = patterns.reshape(len(patterns), levels.shape[1] // _BLOCK, _BLOCK).sum(axis=2)
    for a, b in sorted(KDTree(coarse / np.sqrt(_BLOCK)).query_pairs(_COPY_WITHIN)):
        first, second = int(patterned[a]), int(patterned[b])
        if np.linalg.norm(patterns[a] - patterns[b]) <= _COPY_WITHIN and same_picture(
            thumbprints[first], thumbprints[second]
        ):
            yield first, second
