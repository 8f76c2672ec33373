"""Ranks a collection's works by how close each is to some images.

Some works are close to everything. Subtracting each work's mean score over the images would also
erase a work that the images really do resemble. So a work is only marked down for being close to
*unrelated* pictures.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from arena_bench.collection.artwork import Artwork, Original
from arena_bench.collection.images import load_image
from arena_bench.collection.views import view_picture
from arena_bench.metrics.base import Metric, Scorer
from arena_bench.metrics.grouping import groups
from arena_bench.protocol.artists import Artists
from arena_bench.protocol.judge.reader import Examples, Labels, Matrix, Reader
from arena_bench.protocol.works import VIEWS_A_WORK, View

Table = NDArray[np.float64]

_PROBING_WORKS = 32
# Learning the artists takes five views of each work, and time with the cube of their number.
_MOST_WORKS_TO_POOL = 500
_PIXELS_AT_ONCE = 64 * 1024**2
# The collection's own works count as this many images, so that two images barely move each other.
_PRIOR_IMAGES = 4
# Generated images are not paintings. Half, as in CSLS (Conneau et al., 2018).
_TRUST_IN_WORKS = 0.5
# Against 1 for the reading of an artist's works together.
_WEIGHT_OF_THE_NEAREST_WORK = 0.3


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
        closeness = correct(closeness, sign * pull)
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
    examples = Examples(vectors, labels, int(artists.max()) + 1)
    return examples.reader(np.ones(len(labels), bool))


def _measure(
    scorer: Scorer, images: Iterable[Image.Image], gallery: list[Original]
) -> tuple[Table, Matrix]:
    found = []
    for group in groups(images, lambda image: math.prod(image.size), _PIXELS_AT_ONCE):
        found += scorer.measure(group, [gallery] * len(group))
    return np.array([one.scores for one in found]), np.array([one.vector for one in found])


def pull_among_works(scores: Table, by_another_artist: NDArray[np.bool_]) -> Table:
    """Each work's mean score from other artists' works, less the mean of that over the works.

    Both tables have a row for each probing work and a column for every work.
    """
    counts = by_another_artist.sum(0)
    known = counts > 0
    pull = np.zeros(len(counts))
    if known.any():
        means = (scores * by_another_artist).sum(0)[known] / counts[known]
        pull[known] = means - means.mean()
    return pull


def correct(scores: Table, pull: Table) -> Table:
    """`scores` has a row for each image, and higher is closer. The result keeps each row's mean.

    The witnesses for an image are those images whose nearest work is another than its own.
    """
    nearest = scores.argmax(1)
    centred = scores - scores.mean(1, keepdims=True)
    total = centred.sum(0)
    everyone = len(scores) + _PRIOR_IMAGES
    corrected = scores.copy()
    for work in np.unique(nearest):
        alike = nearest == work
        from_witnesses = total - centred[alike].sum(0)
        from_works = (alike.sum() + _PRIOR_IMAGES) * _TRUST_IN_WORKS * pull
        corrected[alike] -= (from_witnesses + from_works) / everyone
    return corrected


def pool_by_artist(closeness: Table, readings: Table, artists: NDArray[np.int_]) -> Table:
    """Orders the artists by all of their works, and each artist's works by `closeness`.

    `readings` has a column for each artist, and `artists` gives each work's.
    """
    best = np.full(readings.shape, -np.inf)
    np.maximum.at(best.T, artists, closeness.T)
    readings = correct(readings, np.zeros(readings.shape[1]))
    pooled = _standardised(readings) + _WEIGHT_OF_THE_NEAREST_WORK * _standardised(best)
    # On the metric's own scale.
    pooled = _standardised(pooled) * best.std(1, keepdims=True) + best.mean(1, keepdims=True)
    moved: Table = closeness + (pooled - best)[:, artists]
    return moved


def _standardised(table: Table) -> Table:
    deviation: Table = np.maximum(table.std(1, keepdims=True), 1e-12)
    centred: Table = table - table.mean(1, keepdims=True)
    return centred / deviation
