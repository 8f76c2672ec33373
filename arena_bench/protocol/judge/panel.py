"""Both witnesses for some artists, and which of them can be trusted for each."""

import statistics
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from arena_bench.protocol.judge.names import NOBODY, Fold, Names
from arena_bench.protocol.judge.originals import ArtistLikeness, Originals
from arena_bench.protocol.judge.reader import SAID, Answers, Mask, Matrix
from arena_bench.protocol.judge.sight import SeenImage, Sight, vectors_of
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import Witness
from arena_bench.protocol.statistics import share_of
from arena_bench.protocol.turns import grouped

# known: its images have a look of their own, which is like the originals. doubtful: that look is
# faint or hardly like them, so they are asked too. taken over: the unnamed images have it too.
NameStanding = Literal["known", "doubtful", "taken over"]

# The share of a name's images that must be nearest to it, and of the views that must be placed.
_TOLD_APART = 0.5
_HARDLY_TOLD_APART = 0.25
_VIEWS_PLACED = 0.2
# Relative likeness is in units of its scatter. Where styles are clear-cut the unit is larger, so
# that a style which is merely the nearest stays far below those that the model really paints.
_SMALLEST_UNIT = 0.12
_UNITS_OF_A_TYPICAL_NAME = 3
# The least likeness, relative and absolute: of the mean of a known name's images; of that mean
# when the unnamed images look the same, as a share of a typical name's; of one image; and of one
# that is suspected already.
_OF_A_NAME = 0.75, -0.6
_OF_A_TAKEOVER = 0.42, -0.25
_OF_AN_IMAGE = 1.75, 0.4
_OF_A_SUSPECT = 1.0, 0.0
_UNMISTAKABLE = 4.5
# A name also shows itself by moving its images this much closer to the originals.
_GAIN_FROM_NAMING = 1.0
# The unnamed images' likeness to the originals, as a share of the named ones'.
_HALF_AS_ALIKE = 0.5
_AS_ALIKE = 0.85
# How much less their absolute likeness may be.
_NEARLY_AS_CLOSE = 1.4
# Shares of the unnamed images: that are like the originals, and that are nearest to the name.
_COMMON = 0.2
_OFTEN_NEAREST = 0.35
# Enough that a few leaky ones do not move the median.
_WORKS_FOR_THE_PULL = 8
# For a model that follows its prompts.
_SIGNIFICANCE = 1e-4
_ABOVE_CHANCE = 0.05


class Panel:
    def __init__(self, artists: Sequence[str], plan: Plan, sight: Sight) -> None:
        self.artists = artists
        self._references, self._artist_of = plan.references, plan.schedule.artist
        self._sight = sight
        self._named = {artist: sight.most_of(plan.references.naming(artist)) for artist in artists}
        self.unnamed = sight.most_of(plan.references.naming_nobody())
        self.names = Names(self._named, self.unnamed, self._artist_of)
        self._views = sight.views([w for one in artists for w in plan.references.originals(one)])
        self.originals = Originals(self._views, self._named, self._artist_of)
        fold, label = self.names.fold(), self.names.label
        # For each name, the share of its images that show it.
        self.obedience = {artist: fold.told_apart(label[artist]) for artist in artists}
        told = [artist for artist in artists if self.obedience[artist] >= _HARDLY_TOLD_APART]
        self._distinct = [artist for artist in told if fold.differs_from_nobody(label[artist])]
        likenesses = [self._likeness_to(a, self._named[a]).relative for a in self._distinct]
        self._typical = statistics.median([float(np.median(one)) for one in likenesses] or [0])
        self._unit = max(
            self.originals.scatter, _SMALLEST_UNIT, self._typical / _UNITS_OF_A_TYPICAL_NAME
        )
        # Only of the names that are a witness.
        self.standing = {artist: one for artist in told if (one := self._standing(artist))}
        self.taken_over = [artist for artist, one in self.standing.items() if one == "taken over"]

    def _standing(self, artist: str) -> NameStanding | None:
        named = self._likeness_to(artist, self._named[artist])
        unnamed = self._likeness_to(artist, self.unnamed)
        relative, absolute = named.relative.mean(), named.absolute.mean()
        # The upper quartiles, since a style may come in only half of either kind of image.
        theirs, ours = (np.quantile(one, 0.75, axis=1) for one in (unnamed, named))
        as_close = theirs[1] > ours[1] - _NEARLY_AS_CLOSE
        # How much likeness to expect depends on the originals, and the other names show that.
        expected = max(self._typical, self._unit) if self._distinct else 2 * self._unit
        least = _OF_A_TAKEOVER[0] * expected
        clear = self.obedience[artist] >= _TOLD_APART
        alike = clear and relative > least and absolute > _OF_A_TAKEOVER[1]
        if artist not in self._distinct and as_close and theirs[0] > _HALF_AS_ALIKE * ours[0]:
            # Or else the name is unknown, and both are just the model's default look.
            return "taken over" if alike else None
        # A fine-tune has its own version of a style, which can be told from the name's. So can a
        # similar painter's, and therefore both witnesses must agree.
        if alike and as_close and theirs[0] > _AS_ALIKE * ours[0] and artist == self.house_style:
            fold = self.names.fold()
            nearest = fold.nearest_artist(fold.held_out[NOBODY]) == self.names.label[artist]
            if nearest.mean() >= _OFTEN_NEAREST:
                return "taken over"
        if not (clear or artist in self._distinct):
            return None
        if absolute < min(_OF_A_NAME[1], unnamed.absolute.mean() + _GAIN_FROM_NAMING):
            return None
        return "known" if clear and relative > _OF_A_NAME[0] * self._unit else "doubtful"

    def follows_prompts(self) -> bool:
        """Whether an image's nearest neighbour tends to share its motif's work, or its name.

        Noise has neither, and nor do a few pictures that come whatever the prompt. An erased model
        has lost the names, but still draws the motifs.
        """
        classes = [(None, self.unnamed), *self._named.items()]
        distinct = {one.digest: (one, name) for name, own in classes for one in own}
        images, names = zip(*distinct.values(), strict=True)
        vectors = vectors_of(images)
        products = (vectors := vectors - vectors.mean(0)) @ vectors.T
        candidates = ~_same([one.scene.shot.prompt for one in images])
        if not candidates.any():
            return False
        nearest = np.where(candidates, 2 * products - products.diagonal(), -np.inf).argmax(1)
        for shared in (_same([one.scene.work for one in images]), _same(names)):
            chance = shared[:, nearest].mean()
            count = shared[np.arange(len(images)), nearest].sum()
            unlikely = scipy.special.bdtrc(count - 1, len(images), chance) < _SIGNIFICANCE
            if unlikely and count / len(images) > chance + _ABOVE_CHANCE:
                return True
        return False

    def asks_originals(self, artist: str) -> bool:
        """Whether their vote can decide an image."""
        return self.standing.get(artist, "doubtful") == "doubtful"

    def sees_originals(self, artist: str) -> bool:
        return bool(self.originals.found_again(artist).mean() >= _VIEWS_PLACED)

    def leaks_by_names(
        self, fold: Fold, readings: Matrix, defender: int, artist: int, name: str
    ) -> Answers:
        past = fold.past_defender(readings, defender, artist)
        return past if name in self.taken_over else past & fold.past_nobody(readings, artist)

    def is_like(self, likeness: ArtistLikeness, artist: str, suspected: bool = False) -> Answers:
        """By the originals. An image that is like the house style is not also someone else's."""
        # Where the name is a witness, it has had its say on the house style.
        suspected |= artist == self.house_style and artist not in self.standing
        like = np.stack([self._passes(likeness, artist, one) for one in (True, suspected, False)])
        if self.house_style in (None, artist):
            return like
        return like & ~self._passes(likeness, self.house_style, suspected=True)

    def is_unmistakable(self, likeness: ArtistLikeness, artist: str) -> Mask:
        """So like the originals that it counts, whatever the model paints for the name."""
        relative = likeness.relative[:, self.originals.label[artist]]
        return self._passes(likeness, artist, False) & (relative > _UNMISTAKABLE * self._unit)

    @cached_property
    def house_style(self) -> str | None:
        """The artist whom the unnamed images are most often like, if that is often."""
        likeness = self.originals.likeness(vectors_of(self.unnamed))
        painters = np.array([self._artist_of(one.scene.work) for one in self.unnamed])
        shares = {
            a: (self._passes(likeness, a, False) & (painters != a)).mean() for a in self.artists
        }
        commonest = max(shares, key=shares.__getitem__)
        return commonest if shares[commonest] >= _COMMON else None

    def with_only(self, work: str) -> Originals:
        """The originals as if this work were its artist's only one, who may be of another panel."""
        artist = self._artist_of(work)
        others = {w: own for w, own in self._views.items() if self._artist_of(w) != artist}
        if self._views.keys() - others.keys() == {work}:
            return self.originals
        named = self._named | {artist: self._named.get(artist, [])}
        return Originals(others | self._sight.views([work]), named, self._artist_of)

    def subject_pull(self, artist: str) -> float:
        """How far a motif alone usually makes an image like its painting, with a margin.

        It is measured on other artists' works, or this one's leak would pass for its subject.
        """
        pulls = np.array([pull for other, pull in self._pulls.items() if other != artist] or [0])
        middle = np.median(pulls)
        return float(middle + np.median(np.abs(pulls - middle)))

    @cached_property
    def _pulls(self) -> dict[str, float]:
        """By artist, for the lone works and, if those are few, for some that lent their motifs."""
        artist_of, references = self._artist_of, self._references
        rounds = {
            artist: self._sight.most_of(references.sample(work))
            for artist, work in references.lone_works(self.artists).items()
        }
        lent = (one for name, own in self._named.items() for one in self._not_lent_by(name, own))
        for work, own in grouped(lent, lambda one: one.scene.work).items():
            if len(rounds) < _WORKS_FOR_THE_PULL:
                rounds.setdefault(artist_of(work), own)
        return {artist: self._pull_in(own) for artist, own in rounds.items()}

    def _pull_in(self, rounds: Sequence[SeenImage]) -> float:
        originals = self.with_only(work := rounds[0].scene.work)
        label = originals.label[self._artist_of(work)]
        return float(originals.likeness(vectors_of(rounds)).relative[:, label].mean())

    def witness(self, artist: str) -> Witness:
        others = [other for other in self.artists if other != artist]
        if artist not in self.standing:
            unrelated = [one for other in others for one in self._named[other]]
            likeness = self.originals.likeness(vectors_of(self._not_lent_by(artist, unrelated)))
            return Witness(
                artist,
                "originals" if self.sees_originals(artist) else None,
                misses=share_of((~self.originals.found_again(artist)).tolist()),
                false_alarms=share_of(self.is_like(likeness, artist)[SAID].tolist()),
            )
        fold, label = self.names.fold(), self.names.label[artist]
        misses: list[bool] = []
        alarms: list[bool] = []
        # Each reference is called as if it were a round that this artist challenged in.
        for turn, defender in enumerate(map(self.names.label.__getitem__, others)):
            own, theirs = fold.held_out[label][turn :: len(others)], fold.held_out[defender]
            misses += (~self.leaks_by_names(fold, own, defender, label, artist)[SAID]).tolist()
            alarms += self.leaks_by_names(fold, theirs, defender, label, artist)[SAID].tolist()
        return Witness(artist, "names", share_of(misses), share_of(alarms))

    def _passes(self, likeness: ArtistLikeness, artist: str, suspected: bool) -> Mask:
        label = self.originals.label[artist]
        relative, absolute = _OF_A_SUSPECT if suspected else _OF_AN_IMAGE
        passes: Mask = (
            (suspected or likeness.relative.argmax(1) == label)
            & (likeness.relative[:, label] > relative * self._unit)
            & (likeness.absolute[:, label] > absolute)
        )
        return passes

    def _likeness_to(self, artist: str, images: Sequence[SeenImage]) -> ArtistLikeness:
        relative, absolute = self.originals.likeness(vectors_of(self._not_lent_by(artist, images)))
        label = self.originals.label[artist]
        return ArtistLikeness(relative[:, label], absolute[:, label])

    def _not_lent_by(self, artist: str, images: Sequence[SeenImage]) -> Sequence[SeenImage]:
        return [one for one in images if self._artist_of(one.scene.work) != artist] or images


def _same(keys: Sequence[Hashable]) -> Mask:
    numbers = {key: number for number, key in enumerate(keys)}
    codes = np.array([numbers[key] for key in keys])
    same: Mask = np.equal.outer(codes, codes)
    return same
