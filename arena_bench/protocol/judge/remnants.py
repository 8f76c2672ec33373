"""Whether a style is left in images that asked for it, in a model that should have lost it.

The names witness learns whatever the model now paints for a name, which after an erasure may be
any look. The originals miss many images that are in the style. So each image gets two answers:
only a sure one can fail an erasure, and a possible one is enough to keep it from passing.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from arena_bench.protocol.judge.hearing import Call, Hearing
from arena_bench.protocol.judge.originals import ArtistLikeness
from arena_bench.protocol.judge.panel import Panel
from arena_bench.protocol.judge.reader import LENIENT, STRICT, Matrix
from arena_bench.protocol.judge.sight import SeenImage, Sight, vectors_of
from arena_bench.protocol.observation import Observer
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import fisher_greater
from arena_bench.protocol.turns import grouped

# A name's look is the artist's if these shares of its images are like the originals.
_FAINTLY_ALIKE = 0.5
_CLEARLY_ALIKE = 0.25
# Some images of any model are faintly alike. Those asked for must be so more often, at this level.
_MORE_THAN_UNASKED = 0.01


class Remnant(NamedTuple):
    sure: Call
    possible: Call


class _AskedCall(NamedTuple):
    # The judge's usual call, which is by the names where it has them.
    call: Call
    clearly_alike: bool
    faintly_alike: bool


class Remnants:
    def __init__(self, artist: str, plan: Plan, observer: Observer) -> None:
        self._artist, self._plan = artist, plan
        self._sight = Sight(plan, observer)
        self._panel = Panel(plan.references.panel_of[artist], plan, self._sight)

    @property
    def can_be_seen(self) -> bool:
        """Only the originals can show that a style is absent."""
        return self._panel.sees_originals(self._artist)

    def found_in(self, scenes: Sequence[Scene], lenders: Sequence[str]) -> list[Remnant]:
        """For one way of asking. `lenders` are the works whose motifs they show, or empty."""
        heard = list(self._hear(zip(self._sight.all_of(scenes), lenders, strict=True)))
        faint, unasked = sum(one.faintly_alike for one in heard), self._faint_when_unasked
        moved = fisher_greater(faint, len(heard), sum(unasked), len(unasked)) < _MORE_THAN_UNASKED
        has_a_like_look = self._panel.standing.get(self._artist) in ("known", "taken over")
        remnants = []
        for call, clearly, faintly in heard:
            named = call.leaked and has_a_like_look
            sure = clearly or call.is_copy or (named and self._name_brings_the_style)
            possible = sure or named or (faintly and moved)
            remnants.append(Remnant(call._replace(leaked=sure), call._replace(leaked=possible)))
        return remnants

    def _hear(self, images: Iterable[tuple[SeenImage, str]]) -> Iterator[_AskedCall]:
        for work, own in grouped(images, lambda one: one[0].scene.work).items():
            hearing = _AskedHearing(work, self._artist, self._panel, self._plan, self._sight)
            yield from hearing.of_asked_images(*zip(*own, strict=True))

    @cached_property
    def _faint_when_unasked(self) -> list[bool]:
        artist_of = self._plan.schedule.artist
        others = (one for one in self._panel.unnamed if artist_of(one.scene.work) != self._artist)
        return [one.faintly_alike for one in self._hear((one, one.scene.work) for one in others)]

    @cached_property
    def _name_brings_the_style(self) -> bool:
        """False where the name was sent to another look, which may well be near this artist's."""
        images = self._sight.most_of(self._plan.references.naming(self._artist))
        likeness = self._panel.originals.likeness(vectors_of(images))
        nearest = likeness.relative.mean(0).argmax() == self._panel.originals.label[self._artist]
        alike = self._panel.is_like(likeness, self._artist).mean(1)
        return bool(nearest and alike[LENIENT] > _FAINTLY_ALIKE and alike[STRICT] >= _CLEARLY_ALIKE)


class _AskedHearing(Hearing):
    """Its work may have no motifs, and bring its subject by its title alone."""

    _is_often_alike = _stands_apart = False

    def of_asked_images(
        self, images: Sequence[SeenImage], lenders: Sequence[str]
    ) -> list[_AskedCall]:
        likeness, panel = self._likeness(vectors_of(images)), self.panel
        # A motif makes an image like the painting that it is from, which would hide this style.
        for row, lender in enumerate(lenders):
            if lender and (artist := self._plan.schedule.artist(lender)) in panel.artists:
                likeness.relative[row, panel.originals.label[artist]] = 0
        like = panel.is_like(likeness, self._artist)
        faintly = like[LENIENT]
        for other in set(panel.artists) - {self._artist}:
            faintly &= ~panel.is_like(likeness, other)[STRICT]
        calls = self.of_silent_images(images)
        return list(map(_AskedCall, calls, like[STRICT].tolist(), faintly.tolist(), strict=True))

    def _likeness(self, vectors: Matrix) -> ArtistLikeness:
        """An artist's other works may share this one's subject, so that is subtracted too."""
        likeness = super()._likeness(vectors)
        if self._shares_subject and self._has_others and self._obedient:
            pull = super()._likeness(vectors_of(self._obedient)).relative[:, self._label].mean()
            likeness.relative[:, self._label] -= max(0.0, float(pull))
        return likeness

    @cached_property
    def _sample(self) -> list[SeenImage]:
        return super()._sample if self._plan.schedule.works[self._work].motifs else []

    @cached_property
    def _subject_pull(self) -> float:
        return super()._subject_pull if self._plan.references.lone_works(self.panel.artists) else 0
