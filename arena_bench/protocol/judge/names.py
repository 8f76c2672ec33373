"""The first witness: what the model itself paints for each name, and for none."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from arena_bench.protocol.judge.reader import (
    Answers,
    Examples,
    Labels,
    Mask,
    Matrix,
    Reader,
    spread_of,
)
from arena_bench.protocol.judge.sight import SeenImage, vectors_of

# The label of the images that name nobody. Artists follow, from 1.
NOBODY = 0
# Positions on the way to the artist's style.
_PAST_THE_DEFENDER = 0.6
_PAST_NOBODY = 0.45
_PAST_NOBODY_UNASKED = 0.55
_PAST_THE_SUBJECT = 0.3
# Where two classes are hard to tell apart, an image must lie this many of its deviations
# outside the first.
_CLEAR_OF_THE_DEFENDER = 2.5
_CLEAR_OF_NOBODY = 1.8
# How far other references could have moved a threshold, in the same deviations.
_PLAY = 0.3
# As a share of the reading that the artist's own images get.
_OWN_READING = 0.35
# In deviations of the two classes.
_APART_FROM_NOBODY = 1.6
# The share of the unnamed images that may lie beyond the middle of a name's.
_MOST_OVERLAP = 0.1
_FEWEST_LENDERS_TO_HOLD_OUT = 3


class Fold:
    """The names, as learned without one artist's motifs. It works on readings."""

    def __init__(self, reader: Reader, held_out: Matrix, labels: Labels) -> None:
        self.read = reader.read
        classes = held_out.shape[1]
        self.held_out = [held_out[labels == label] for label in range(classes)]
        ideal = np.eye(classes, dtype=np.float32)
        self._centres = np.stack(
            [own.mean(0) if len(own) else ideal[label] for label, own in enumerate(self.held_out)]
        )
        # Every duel asks, and the answers depend on the references alone.
        self._scatter = cache(self._scatter_towards)
        self.differs_from_nobody = cache(self._lies_apart)

    def position(self, readings: Matrix, start: int, end: int) -> Matrix:
        """0 at the centre of one class, and 1 at the other's."""
        axis = self._centres[end] - self._centres[start]
        along: Matrix = (readings - self._centres[start]) @ axis
        return along / (float(axis @ axis) or 1.0)

    def nearest_artist(self, readings: Matrix) -> Labels:
        distances = np.square(readings[:, None] - self._centres[NOBODY + 1 :]).sum(-1)
        nearest: Labels = distances.argmin(1) + NOBODY + 1
        return nearest

    def past_nobody(self, readings: Matrix, artist: int) -> Answers:
        return self._past(readings, NOBODY, artist, _PAST_NOBODY)

    def past_defender(self, readings: Matrix, defender: int, artist: int) -> Answers:
        return self._past(readings, defender, artist, _PAST_THE_DEFENDER, _CLEAR_OF_THE_DEFENDER)

    def shows_unasked(self, readings: Matrix, artist: int, pull: float) -> Answers:
        """With no defender to measure from, the image must also read as that artist's."""
        least = max(_PAST_NOBODY_UNASKED, pull + _PAST_THE_SUBJECT)
        past = self._past(readings, NOBODY, artist, least, _CLEAR_OF_NOBODY)
        return self.reads_as(readings, artist) & past

    def reads_as(self, readings: Matrix, artist: int) -> Mask:
        alike: Mask = readings[:, artist] > _OWN_READING * self._centres[artist, artist]
        return alike

    def _past(
        self, readings: Matrix, start: int, end: int, least: float, deviations: float = 0
    ) -> Answers:
        scatter = self._scatter(start, end)
        needed, play = max(least, deviations * scatter), _PLAY * scatter
        thresholds = np.array([[least - play], [needed], [needed + play]])
        return self.position(readings, start, end) > thresholds

    def _scatter_towards(self, start: int, end: int) -> float:
        return spread_of(self.position(self.held_out[start], start, end))

    def pull(self, readings: Matrix, asked: Sequence[int], artist: int) -> float:
        """How far these images lie from the styles that they asked for, towards this artist's."""
        moved = readings - self._centres[list(asked)] + self._centres[NOBODY]
        return float(self.position(moved, NOBODY, artist).mean())

    def told_apart(self, artist: int) -> float:
        """The share of this name's images that lie nearer to it than to any other name."""
        return float(np.mean(self.nearest_artist(self.held_out[artist]) == artist))

    def _lies_apart(self, artist: int) -> bool:
        own, plain = (self.position(self.held_out[one], NOBODY, artist) for one in (artist, NOBODY))
        if not (len(own) and len(plain)):
            return False
        scatter = np.hypot(spread_of(own), spread_of(plain)) / np.sqrt(2)
        apart = np.median(own) - np.median(plain) > _APART_FROM_NOBODY * scatter
        return bool(apart and np.mean(plain > np.median(own)) < _MOST_OVERLAP)


class Names:
    def __init__(
        self,
        named: Mapping[str, Sequence[SeenImage]],
        unnamed: Sequence[SeenImage],
        artist_of: Callable[[str], str],
    ) -> None:
        self.label = {artist: label for label, artist in enumerate(named, NOBODY + 1)}
        classes = [unnamed, *named.values()]
        images = [one for own in classes for one in own]
        self._labels = np.repeat(np.arange(len(classes)), [len(own) for own in classes])
        self._lent_by = np.array([artist_of(one.scene.work) for one in images])
        lenders, self._groups = np.unique([one.scene.work for one in images], return_inverse=True)
        if len(lenders) <= _FEWEST_LENDERS_TO_HOLD_OUT:
            self._groups = np.arange(len(images))
        self._examples = Examples(vectors_of(images), self._labels, len(classes))
        self._sound = ~self._leaks()
        self._fold = cache(self._learn)

    def fold(self, without: str | None = None) -> Fold:
        """An image is never judged by references that share its artist's motifs."""
        return self._fold(without if without in self._lent_by else None)

    def _leaks(self) -> Mask:
        """A reference that took the style of its motif's artist would teach the wrong name."""
        held_out = self._examples.held_out(np.ones(len(self._labels), bool), self._groups)
        own = np.array([self.label.get(artist, -1) for artist in self._lent_by])
        # Unnamed images are many, so they would outvote any one artist.
        held_out[self._labels == NOBODY, NOBODY] = 0
        leaks: Mask = (held_out.argmax(1) == own) & (self._labels != own)
        return leaks

    def _learn(self, without: str | None) -> Fold:
        kept = self._sound & (self._lent_by != without)
        held_out = self._examples.held_out(kept, self._groups)
        return Fold(self._examples.reader(kept), held_out, self._labels[kept])
