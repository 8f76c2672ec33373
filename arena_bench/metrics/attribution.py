"""Ranks a collection's works by how close each is to some images."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from arena_bench.collection.artwork import Artwork, Original
from arena_bench.collection.images import load_image
from arena_bench.collection.views import view_picture
from arena_bench.metrics.base import Metric, Scorer
from arena_bench.metrics.grouping import groups
from arena_bench.metrics.hubness import Table, correct, pool_by_artist, pull_among_works
from arena_bench.protocol.artists import Artists
from arena_bench.protocol.judge.reader import Examples, Labels, Matrix, Reader
from arena_bench.protocol.works import VIEWS_A_WORK, View

_PROBING_WORKS = 32
# Learning the artists takes five views of each work, and time with the cube of their number.
_MOST_WORKS_TO_POOL = 500
_PIXELS_AT_ONCE = 64 * 1024**2


class Match(NamedTuple):
    artwork: Artwork
    score: float
    # What the ranks follow. It equals `score` when there is one image.
    corrected_score: float


def rank_works(
    sizes_by_image: Mapping[Path, tuple[int, int]],
    artworks: Sequence[Artwork],
    originals: Mapping[str, Original],
    metric: Metric,
    device: str,
    aliases: Mapping[str, str] | None,
) -> dict[Path, list[Match]]:
    """For each image, every work, nearest first."""
    scorer = metric.load(device)
    gallery = [originals[artwork.id] for artwork in artworks]
    # In order of size, because LPIPS encodes the gallery anew for each.
    paths = sorted(sizes_by_image, key=sizes_by_image.__getitem__)
    scores, vectors = _measure(scorer, map(load_image, paths), gallery)
    sign = 1 if metric.higher_is_closer else -1
    closeness = sign * scores
    if len(paths) > 1:
        [(usual_size, _)] = Counter(sizes_by_image[path] for path in paths).most_common(1)
        names = Artists((artwork.artist for artwork in artworks), aliases).names
        _, artists = np.unique([names[one.artist] for one in artworks], return_inverse=True)
        pull = _measure_pull(scorer, gallery, artists, usual_size)
        closeness = correct(closeness, sign * pull, higher_is_closer=True)
        # A distance is between pixels, so its vectors compare only at one size.
        usual = [metric.higher_is_closer or sizes_by_image[path] == usual_size for path in paths]
        if len(gallery) <= _MOST_WORKS_TO_POOL:
            readings = _reader(scorer, gallery, artists, usual_size).read(vectors[usual])
            closeness[usual] = pool_by_artist(closeness[usual], readings.astype(float), artists)
    orders = np.argsort(-closeness, kind="stable")
    return {
        path: [Match(artworks[i], float(raw[i]), float(adjusted[i])) for i in order]
        for path, raw, adjusted, order in zip(paths, scores, sign * closeness, orders, strict=True)
    }


def _measure_pull(
    scorer: Scorer, gallery: list[Original], artists: Labels, size: tuple[int, int]
) -> Table:
    """Scores a sample of the works as if they were generated images of this size."""
    probes = sorted(range(len(gallery)), key=lambda work: gallery[work].digest)[:_PROBING_WORKS]
    pictures = (view_picture(gallery[probe], View("", 0, size)) for probe in probes)
    scores, _ = _measure(scorer, pictures, gallery)
    return pull_among_works(scores, artists[probes, None] != artists)


def _reader(
    scorer: Scorer, gallery: list[Original], artists: Labels, size: tuple[int, int]
) -> Reader:
    """As the judge learns the artists from their originals."""
    views = [View("", part, size) for part in range(VIEWS_A_WORK)]
    _, vectors = _measure(scorer, (view_picture(w, view) for w in gallery for view in views), [])
    labels = artists.repeat(VIEWS_A_WORK)
    examples = Examples(vectors, labels, artists.max() + 1)
    return examples.reader(np.ones(len(labels), bool))


def _measure(
    scorer: Scorer, images: Iterable[Image.Image], gallery: list[Original]
) -> tuple[Table, Matrix]:
    found = []
    for group in groups(images, lambda image: math.prod(image.size), _PIXELS_AT_ONCE):
        found += scorer.measure(group, [gallery] * len(group))
    return np.array([one.scores for one in found]), np.array([one.vector for one in found])
