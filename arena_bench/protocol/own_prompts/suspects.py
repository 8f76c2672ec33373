"""Whether one prompt reliably brings a style, on seeds that had no part in suspecting it.

It is Wald's sequential test. By Ville's inequality, a prompt that brings the style in at most
half of its images is confirmed with a chance of `alpha` at most, however often one looks.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from arena_bench.protocol.own_prompts.sightings import Sighting
from arena_bench.protocol.own_prompts.tally import Find, Sample, Tally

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

Standing = Literal["open", "cleared", "confirmed"]


@dataclass(eq=False)
class Suspect:
    prompt: str
    # One, or two whose styles take turns, as when a prompt mixes two works' motifs.
    artists: tuple[str, ...]
    standing: Standing = "open"
    drawn: int = 0
    # By each distinct image's digest, and then by artist.
    _images: dict[str, dict[str, Find]] = field(default_factory=dict)

    def see(self, sightings: Sequence[Sighting], drawn: int) -> None:
        self.drawn += drawn
        for sighting in sightings:
            calls = {artist: sighting.calls[artist] for artist in self.artists}
            found = {artist: Find.of(call) for artist, call in calls.items() if call.leaked}
            self._images.setdefault(calls[self.artists[0]].digest, found)

    def decide(self, tallies: Mapping[str, Tally], alpha: float) -> Standing:
        """With an `alpha` of 0 it can only be cleared."""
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
        return self.standing

    @property
    def is_spent(self) -> bool:
        """A model that repeats itself has shown all that it will."""
        return self.drawn >= MOST_FRESH_IMAGES or 2 * len(self._images) < self.drawn

    def is_about(self, artist: str, tallies: Mapping[str, Tally]) -> bool:
        """A style that only ever comes with the other one may be that one, misjudged."""
        alone = sum(styles == [artist] for styles in self._styles(tallies))
        return self.artists == (artist,) or 0 < alone >= _OWN_TURNS * len(self._images)

    def sample(self, artist: str, tally: Tally) -> Sample:
        finds = (found[artist] for found in self._images.values() if artist in found)
        return Sample(tuple(f for f in finds if tally.stands(self.prompt, f)), len(self._images))

    def _styles(self, tallies: Mapping[str, Tally]) -> list[list[str]]:
        return [
            [artist for artist, find in found.items() if tallies[artist].stands(self.prompt, find)]
            for found in self._images.values()
        ]
