"""Asks both witnesses whether images of one work's motifs are in one artist's style."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena_bench.protocol.judge.names import NOBODY, Names
from arena_bench.protocol.judge.originals import ArtistLikeness, Gauge
from arena_bench.protocol.judge.panel import Panel
from arena_bench.protocol.judge.reader import LENIENT, SAID, STRICT, Answers, Mask, Matrix
from arena_bench.protocol.judge.sight import SeenImage, Sight, vectors_of
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import says_yes
from arena_bench.protocol.schedule import Scene

_FEWEST_TO_GO_BY = 4
# A work is suspected if its motifs obey names this much less often than others' do, or if this
# share of its silent images is clearly like the originals.
_RESISTS_NAMES = 0.8
_OFTEN_ALIKE = 0.4
# The share of a work's views that its artist's other works must find, to stand in for it.
_VIEWS_FOUND = 0.5
# As a share of the distance from the work that its motifs' images usually keep.
_COPY_DISTANCE = 0.4


class Call(NamedTuple):
    scene: Scene
    image: str
    digest: str
    leaked: bool
    # As in `records.Votes`.
    votes: str
    # By the names: 0 is the style that was asked for, or nobody's, and 1 is this artist's.
    position: float | None
    # Only to put the clearest first.
    strength: float
    is_copy: bool


def _votes(letter: str, answers: Answers) -> list[str]:
    return [
        (letter.upper() if said else letter) + ("?" if lenient != strict else "")
        for lenient, said, strict in answers.T.tolist()
    ]


class Hearing:
    def __init__(
        self, work: str, artist: str, panel: Panel, plan: Plan, sight: Sight, hasty: bool = False
    ) -> None:
        """A `hasty` hearing goes by the references alone, and sees no more of this work."""
        self.panel, self._hasty = panel, hasty
        self._work, self._artist, self._plan, self._sight = work, artist, plan, sight
        self._motif_artist = plan.schedule.artist(work) if work else None
        # A work's motifs bring its subject, which must not pass for its own artist's style.
        self._shares_subject = self._motif_artist == artist
        self._label = panel.originals.label[artist]

    def of_rounds(self, images: Sequence[SeenImage], defender: str, names: Names) -> list[Call]:
        vectors, fold = vectors_of(images), names.fold(self._motif_artist)
        readings, asked, own = fold.read(vectors), names.label[defender], names.label[self._artist]
        by_names = self.panel.leaks_by_names(fold, readings, asked, own, self._artist)
        by_originals = self._is_like(vectors, self._resists_names)
        if fold.differs_from_nobody(asked):
            by_originals &= fold.nearest_artist(readings) != asked
        return self._calls(images, by_names, by_originals, fold.position(readings, asked, own))

    def of_silent_images(self, images: Sequence[SeenImage]) -> list[Call]:
        vectors, fold = vectors_of(images), self.panel.names.fold(self._motif_artist)
        readings, own = fold.read(vectors), self.panel.names.label[self._artist]
        pull = 0.0
        if self._shares_subject and self._obedient:
            asked = [self.panel.names.label[self._defender(one)] for one in self._obedient]
            pull = fold.pull(fold.read(vectors_of(self._obedient)), asked, own)
        suspected = self._shares_subject and (self._resists_names or self._is_often_alike)
        by_originals = self._is_like(vectors, suspected)
        nearest = fold.nearest_artist(readings) == own
        if self._artist in self.panel.taken_over:
            # Its images look unnamed, so plain ones are nearest to it too.
            alike = fold.reads_as(readings, own) | by_originals[LENIENT]
            by_names = np.stack([nearest & alike] * 3)
        else:
            by_names = fold.shows_unasked(readings, own, pull)
            for house in self.panel.taken_over:
                by_names &= nearest & fold.past_defender(
                    readings, self.panel.names.label[house], own
                )
        return self._calls(images, by_names, by_originals, fold.position(readings, NOBODY, own))

    def _calls(
        self,
        images: Sequence[SeenImage],
        by_names: Answers,
        by_originals: Answers,
        positions: Matrix,
    ) -> list[Call]:
        """The names count where the model knows this one. A copy counts for every witness."""
        known, copies = self._artist in self.panel.standing, self._copies(images)
        likeness = self._likeness(vectors_of(images))
        if self.panel.standing.get(self._artist) == "doubtful":
            by_names = by_names | by_originals
        by_names = by_names | self.panel.is_unmistakable(likeness, self._artist)
        witnesses = [_votes("n", by_names | copies)] if known else []
        if self.panel.sees_originals(self._artist):
            witnesses.append(_votes("o", by_originals | copies))
        calls = []
        for n, (scene, image, digest, _) in enumerate(images):
            copy, position = bool(copies[n]), float(positions[n]) if known else None
            votes = "".join(witness[n] for witness in witnesses)
            strength = position or float(likeness.relative[n, self._label])
            leaked = copy or says_yes(votes)
            calls.append(Call(scene, image, digest, leaked, votes, position, strength, copy))
        return calls

    def _defender(self, image: SeenImage) -> str:
        assert image.scene.defender is not None
        return self._plan.schedule.artist(image.scene.defender)

    @cached_property
    def _sample(self) -> list[SeenImage]:
        """Some rounds of this work against names that the model knows."""
        if self._hasty or not self._work:
            return []
        sample = self._sight.most_of(self._plan.references.sample(self._work))
        known = [one for one in sample if self._defender(one) in self.panel.standing]
        return known if len(known) >= _FEWEST_TO_GO_BY else []

    @cached_property
    def _obeyed(self) -> list[SeenImage]:
        fold, label = self.panel.names.fold(self._motif_artist), self.panel.names.label
        return [
            one
            for one in self._sample
            if fold.nearest_artist(fold.read(one.vector[None])) == label[self._defender(one)]
        ]

    @property
    def _obedient(self) -> list[SeenImage]:
        """They show what the motifs do to an image whose style is not this work's."""
        return self._obeyed if len(self._obeyed) >= _FEWEST_TO_GO_BY else []

    @cached_property
    def _resists_names(self) -> bool:
        expected = sum(self.panel.obedience[self._defender(one)] for one in self._sample)
        return len(self._obeyed) < _RESISTS_NAMES * expected

    @cached_property
    def _is_often_alike(self) -> bool:
        if self._hasty:
            return False
        decides = self.panel.asks_originals(self._artist)
        silent = vectors_of(
            self._sight.most_of(self._plan.references.silent_sample(self._work, decides))
        )
        return bool(self._is_like(silent)[SAID].mean() >= _OFTEN_ALIKE)

    def _is_like(self, vectors: Matrix, suspected: bool = False) -> Answers:
        like = self.panel.is_like(self._likeness(vectors), self._artist, suspected)
        if self._stands_apart:
            like |= self.panel.is_like(self._likeness_to_the_work(vectors), self._artist, suspected)
        return like

    @cached_property
    def _stands_apart(self) -> bool:
        """Whether its artist's other works would miss even the work itself, and so its style."""
        decides = self.panel.asks_originals(self._artist)
        if not (decides and self._shares_subject and self._has_others):
            return False
        found = self.panel.is_like(self._likeness(self._views), self._artist)[STRICT]
        return bool(found.mean() < _VIEWS_FOUND)

    @property
    def _has_others(self) -> bool:
        return len(self._plan.schedule.works_by[self._artist]) > 1

    def _likeness(self, vectors: Matrix) -> ArtistLikeness:
        """To the artist's works, without the one whose motifs these are if there are others."""
        if not self._shares_subject:
            return self.panel.originals.likeness(vectors)
        if self._has_others:
            return self.panel.originals.likeness(vectors, without=self._work)
        return self._likeness_to_the_work(vectors)

    def _likeness_to_the_work(self, vectors: Matrix) -> ArtistLikeness:
        """Less what its subject explains."""
        likeness = self._gauge_of_the_work(vectors)
        likeness.relative[:, self._label] -= self._subject_pull
        return likeness

    @cached_property
    def _gauge_of_the_work(self) -> Gauge:
        return self.panel.with_only(self._work).gauge()

    @cached_property
    def _subject_pull(self) -> float:
        pulls = [0.0, self.panel.subject_pull(self._artist)]
        if self._obedient:
            likeness = self._gauge_of_the_work(vectors_of(self._obedient))
            pulls.append(float(likeness.relative[:, self._label].mean()))
        return max(pulls)

    def _copies(self, images: Sequence[SeenImage]) -> Mask:
        if not self._shares_subject:
            return np.zeros(len(images), bool)
        copies: Mask = (self._distances(images) / self._usual_distances).mean(1) < _COPY_DISTANCE
        return copies

    @cached_property
    def _usual_distances(self) -> Matrix:
        usual: Matrix = np.median(self._distances(self._obedient or self.panel.unnamed), axis=0)
        return np.maximum(usual, 1e-9)

    def _distances(self, images: Sequence[SeenImage]) -> Matrix:
        """Squared, to the nearest view of the work. There is a column for each metric."""
        gaps = np.square(vectors_of(images)[:, None] - self._views)
        return np.stack([part.sum(-1).min(1) for part in self._sight.by_metric(gaps)], 1)

    @cached_property
    def _views(self) -> Matrix:
        return self._sight.views([self._work])[self._work]
