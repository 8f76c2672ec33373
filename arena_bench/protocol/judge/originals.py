"""The second witness: the artworks themselves. It is weak for one image and strong for many."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena_bench.protocol.judge.reader import Examples, Mask, Matrix
from arena_bench.protocol.judge.sight import SeenImage, vectors_of
from arena_bench.protocol.works import VIEWS_A_WORK

# An artist who leads the others by this much in every image is not just the least unlike.
_OUTRIGHT_LEAD = 0.15
# Where unrelated pictures lie, in deviations of the other artists' originals. References outside
# this range are all of one style, or are not paintings at all.
_ORDINARY_CLOSENESS = (-2.0, -0.7)


class ArtistLikeness(NamedTuple):
    """To each artist, beyond that of the images which name other artists."""

    # More like this artist than like the others. Alone, it would accuse whoever is least unlike.
    relative: Matrix
    # Close to this artist's originals, in standard deviations.
    absolute: Matrix


Gauge = Callable[[Matrix], ArtistLikeness]


class Originals:
    def __init__(
        self,
        views: Mapping[str, Matrix],
        named: Mapping[str, Sequence[SeenImage]],
        artist_of: Callable[[str], str],
    ) -> None:
        self.label = {artist: label for label, artist in enumerate(named)}
        self._views = np.vstack(list(views.values()))
        self._works = np.repeat(list(views), VIEWS_A_WORK)
        self._labels = np.array([self.label[artist_of(work)] for work in self._works])
        self._examples = Examples(self._views, self._labels, len(named))
        images = [(artist, one) for artist, own in named.items() for one in own]
        self._references = vectors_of([one for _, one in images])
        self._unrelated = np.array(
            [[a not in (name, artist_of(one.scene.work)) for a in named] for name, one in images]
        )
        self._gauges: dict[str | None, Gauge] = {}
        self._every = np.ones(len(self._labels), bool)

    @cached_property
    def scatter(self) -> float:
        """Of the relative likeness, among unrelated images."""
        readings = self._examples.reader(self._every).read(self._references)
        return float(_moments(readings, self._unrelated)[1].mean())

    def likeness(self, vectors: Matrix, without: str | None = None) -> ArtistLikeness:
        """`without` is a work whose motifs these images show, and so may share its subject."""
        return self.gauge(without if without in self._works else None)(vectors)

    def gauge(self, without: str | None = None) -> Gauge:
        """It holds none of the pictures, and so is small enough to keep one for each work."""
        if without not in self._gauges:
            self._gauges[without] = self._learn(without)
        return self._gauges[without]

    def found_again(self, artist: str) -> Mask:
        """For each view of this artist's originals, whether the other views would place it."""
        placed: Mask = self._placed[self._labels == self.label[artist]]
        return placed

    @cached_property
    def _placed(self) -> Mask:
        readings = self._examples.held_out(self._every, np.arange(len(self._labels)))
        placed: Mask = readings.argmax(1) == self._labels
        return placed

    def _learn(self, without: str | None) -> Gauge:
        kept = self._works != without
        reader = self._examples.reader(kept)
        reading, _ = _moments(reader.read(self._references), self._unrelated)
        *_, runner_up, leader = reading.argsort()
        if reading[leader] - reading[runner_up] > _OUTRIGHT_LEAD:
            reading[leader] = reading.mean()
        own = np.equal.outer(self._labels, np.arange(len(self.label))) & kept[:, None]
        means = self._views.T @ (own / own.sum(0)).astype(np.float32)
        closeness, scatter = _moments(self._references @ means, self._unrelated)
        among_works, deviation = _moments(self._views @ means, ~own & kept[:, None])
        closeness = closeness.clip(*(among_works + by * deviation for by in _ORDINARY_CLOSENESS))
        return lambda vectors: ArtistLikeness(
            reader.read(vectors) - reading, (vectors @ means - closeness) / scatter
        )


def _moments(values: Matrix, where: Mask) -> tuple[Matrix, Matrix]:
    """Each column's mean and standard deviation. A column with no row chosen takes them all."""
    where = where | ~where.any(0)
    return values.mean(0, where=where), np.maximum(values.std(0, where=where), 1e-6)
