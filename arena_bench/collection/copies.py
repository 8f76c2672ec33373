"""Finds rescaled and re-encoded copies among many pictures, from their thumbprints."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from arena_bench.collection.thumbprints import BRIGHTNESS_SIDE, same_picture

# The distance between two patterns of length 1. It is a correlation of 0.98.
_COPY_WITHIN = 0.2
_BLOCK = 16


def copies_among(thumbprints: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of each pair of copies, the earlier first.

    Any two pale drawings have nearly the same levels, so a copy must also have the same pattern.
    """
    levels = np.array([list(base64.b64decode(one)) for one in thumbprints], dtype=np.float32)
    brightness, colour = np.split(levels, [BRIGHTNESS_SIDE**2], axis=1)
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
