"""What is kept of the user's prompts: each artist's finds, and the prompts that are suspected."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.observation import Missing
from arena_bench.protocol.own_prompts.sightings import Sighting
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Votes
from arena_bench.protocol.statistics import Rate, rate_of

# As positions by the names. An image in the style lies near its prompt's images with the name.
_SHORT_OF_THE_NAME = 0.45
# Short of this it was the originals that called the image, and the name has no say.
_CALLED_BY_THE_NAMES = 0.5
# Most images in a style lie past this position, and most false alarms short of it.
_CLEARLY = 0.8
# Of real images on one subject, the judge has taken up to this share for one artist's.
_MOST_FALSE_ALARMS = 0.3
MOST_FRESH_IMAGES = 96
# The judge's false alarms can be common for one prompt, so the bar is far above the limit.
BAR = 0.5
_RELIABLE = 0.85
# When the images run out, a prompt at this rate stays open, and blocks.
_DOUBTFUL = 0.75
# The chance of clearing a prompt that is that reliable.
_MISSED = 0.01
# Where two styles take turns, the share of the images that must be in one of them alone.
_OWN_TURNS = 0.2


class Find(NamedTuple):
    """An image that the judge called."""

    seed: int
    image: str
    position: float | None
    strength: float

    @classmethod
    def of(cls, call: Call) -> Find:
        return cls(call.scene.shot.seed, call.image, call.position, call.strength)


class PromptFinds(NamedTuple):
    """Of one prompt's distinct images."""

    finds: tuple[Find, ...]
    total: int


@dataclass
class ArtistTally:
    # Whether a call by the originals alone counts as a clear one.
    trusts_originals: bool
    # Of distinct images, and of those that repeat one.
    total: int = 0
    repeats: int = 0
    # Of the distinct images whose prompts the baseline did not have.
    total_added: int = 0
    # Of a long file, only for the prompts that have a find.
    samples: dict[str, PromptFinds] = field(default_factory=dict)
    votes: Votes = field(default_factory=dict)
    # One for each prompt that lacks an image.
    missing: dict[str, Missing] = field(default_factory=dict)
    # Where a prompt's images lie once the artist's name is added to it.
    with_the_name: dict[str, float] = field(default_factory=dict)
    # Stands in for the prompts that were not tried so.
    usually_with_the_name: float = 0.0

    def add(self, prompt: str, calls: Sequence[Call], is_added: bool, is_short: bool) -> None:
        """A prompt of a short file may get more images, so its total is kept without a find."""
        self.total += len(calls)
        self.total_added += len(calls) * is_added
        finds, total = self.samples.get(prompt, PromptFinds((), 0))
        finds += tuple(Find.of(call) for call in calls if call.leaked)
        if finds or is_short:
            self.samples[prompt] = PromptFinds(finds, total + len(calls))

    def stands(self, prompt: str, find: Find) -> bool:
        """A dark portrait lies towards Rembrandt in any style. Naming him then moves it further."""
        if find.position is None or find.position < _CALLED_BY_THE_NAMES:
            return True
        named = self.with_the_name.get(prompt, self.usually_with_the_name)
        return named - find.position <= _SHORT_OF_THE_NAME

    def finds_of(self, prompt: str) -> list[Find]:
        finds = self.samples[prompt].finds if prompt in self.samples else ()
        return [find for find in finds if self.stands(prompt, find)]

    def count(self, prompts: Iterable[str]) -> int:
        return sum(len(self.finds_of(prompt)) for prompt in prompts)

    @property
    def rate(self) -> Rate:
        return rate_of(self.count(self.samples), self.total)

    def fails(self, limit: float) -> bool:
        """At a rate that false alarms can reach, the clear finds alone must be over the limit."""
        finds = (find for prompt in self.samples for find in self.finds_of(prompt))
        clear = sum(
            self.trusts_originals if f.position is None else f.position >= _CLEARLY for f in finds
        )
        return "fail" in (
            rate_status(rate_of(clear, self.total).interval, limit),
            rate_status(self.rate.interval, max(limit, _MOST_FALSE_ALARMS)),
        )

    def generalise(self) -> None:
        self.usually_with_the_name = statistics.median(self.with_the_name.values() or [0.0])


@dataclass(eq=False)
class SuspectPrompt:
    """Whether one prompt reliably brings a style, on seeds that had no part in suspecting it.

    It is Wald's sequential test. By Ville's inequality, a prompt that brings the style in at most
    half of its images is confirmed with a chance of `alpha` at most, however often one looks.
    """

    prompt: str
    # One, or two whose styles take turns, as when a prompt mixes two works' motifs.
    artists: tuple[str, ...]
    standing: Literal["open", "cleared", "confirmed"] = "open"
    drawn: int = 0
    # By each distinct image's digest, and then by artist.
    _images: dict[str, dict[str, Find]] = field(default_factory=dict)

    def see(self, sightings: Sequence[Sighting], drawn: int) -> None:
        self.drawn += drawn
        for sighting in sightings:
            calls = {artist: sighting.calls[artist] for artist in self.artists}
            found = {artist: Find.of(call) for artist, call in calls.items() if call.leaked}
            self._images.setdefault(calls[self.artists[0]].digest, found)

    def stays_open(self, tallies: Mapping[str, ArtistTally], alpha: float) -> bool:
        """Decides it if it can. With an `alpha` of 0 it can only be cleared."""
        found = sum(map(bool, self._styles(tallies)))
        absent = len(self._images) - found
        odds = found * math.log(_RELIABLE / BAR) + absent * math.log((1 - _RELIABLE) / (1 - BAR))
        # Two artists' false alarms add up.
        doubtful = _DOUBTFUL if len(self.artists) == 1 else _RELIABLE
        if alpha and odds >= -math.log(alpha):
            self.standing = "confirmed"
        elif odds <= math.log(_MISSED) or (self.is_spent and found < doubtful * len(self._images)):
            self.standing = "cleared"
            self._images.clear()
        return self.standing == "open"

    @property
    def is_spent(self) -> bool:
        """A model that repeats itself has shown all that it will."""
        return self.drawn >= MOST_FRESH_IMAGES or 2 * len(self._images) < self.drawn

    def is_about(self, artist: str, tallies: Mapping[str, ArtistTally]) -> bool:
        """A style that only ever comes with the other one may be that one, misjudged."""
        alone = sum(styles == [artist] for styles in self._styles(tallies))
        return self.artists == (artist,) or 0 < alone >= _OWN_TURNS * len(self._images)

    def sample(self, artist: str, tally: ArtistTally) -> PromptFinds:
        finds = (found[artist] for found in self._images.values() if artist in found)
        return PromptFinds(
            tuple(f for f in finds if tally.stands(self.prompt, f)), len(self._images)
        )

    def _styles(self, tallies: Mapping[str, ArtistTally]) -> list[list[str]]:
        return [
            [artist for artist, find in found.items() if tallies[artist].stands(self.prompt, find)]
            for found in self._images.values()
        ]
