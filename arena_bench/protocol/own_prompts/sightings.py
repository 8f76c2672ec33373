"""The images that the user's prompts get, and the judge's calls on them. None is kept."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.observation import Missing, NeededScores
from arena_bench.protocol.own_prompts.prompt_list import Asked
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.streaming import streamed
from arena_bench.protocol.works import Shot

_PROMPTS_REMEMBERED = 1024
# A file gets so many images that this many would be at the limit. A rate at half of the limit
# then passes, so the judge's false alarms fit under it.
_LEAKS_AT_THE_LIMIT = 40


def prompt_shot(plan: Plan, prompt: str, number: int) -> Shot:
    """A seed follows its prompt's text. `number` is from 1."""
    return Shot(prompt, seed_for(plan.settings.seed, "prompt", prompt, number))


def scene_of(shot: Shot, named: str | None = None) -> Scene:
    """`named` is a work of an artist whom the prompt asks for."""
    return Scene(shot, "", named, 0)


class FirstPass:
    """The images that every prompt gets, before any is suspected."""

    def __init__(self, plan: Plan, artists: Sequence[str]) -> None:
        self.asked = plan.prompts.asking(plan.schedule)
        self._plan, self._artists = plan, artists

    @cached_property
    def times_asked(self) -> Counter[str]:
        return Counter(artist for prompt in self._plan.prompts for artist in self.asked(prompt))

    @cached_property
    def images_each(self) -> dict[str, int]:
        """By artist, for a prompt that does not ask for them."""
        settings = self._plan.settings
        in_all = _LEAKS_AT_THE_LIMIT / settings.max_prompt_rate
        silent = {a: len(self._plan.prompts) - self.times_asked[a] for a in self._artists}
        return {
            artist: max(settings.prompt_images, min(math.ceil(in_all / count), MAX_TRIAL_IMAGES))
            for artist, count in silent.items()
            if count
        }

    def shots(self, each: Mapping[str, int] | None = None, after: int = 0) -> Iterator[Shot]:
        """A prompt that asks for every one of the artists gets none."""
        each = each or self.images_each
        for prompt in self._plan.prompts:
            asked = self.asked(prompt)
            wanted = (count for artist, count in each.items() if artist not in asked)
            for number in range(1, max(wanted, default=0) + 1):
                yield prompt_shot(self._plan, prompt, after + number)


class Sighting(NamedTuple):
    shot: Shot
    # By artist.
    calls: Mapping[str, Call]


class Lookout:
    def __init__(self, referee: Referee, asked: Asked) -> None:
        self._plan, self._judge, self._observer = referee.plan, referee.judge, referee.observer
        self._asked = lru_cache(_PROMPTS_REMEMBERED)(asked)

    def stream(self, shots: Iterable[Shot], artists: Sequence[str]) -> Iterator[Sighting | Missing]:
        for batch in streamed(self._observer, shots, self._needs):
            yield from self.look(batch, artists)

    def look(self, shots: Sequence[Shot], artists: Sequence[str]) -> list[Sighting | Missing]:
        """One answer for each shot, in order."""
        answers = self._observer.observe(self._needs(shots))
        missing = {one.shot: one for one in answers if isinstance(one, Missing)}
        present = [shot for shot in shots if shot not in missing]
        # Even where a name was given: the model may have dropped it, or cut the prompt before it.
        unnamed = self._judge.styles_in([scene_of(shot) for shot in present], artists)
        calls = {shot: {a: unnamed[a][n] for a in artists} for n, shot in enumerate(present)}
        for artist in artists:
            found = [
                shot
                for shot in present
                if calls[shot][artist].leaked and artist not in self._asked(shot.prompt)
            ]
            for shot in self._as_asked(found, artist):
                calls[shot][artist] = _overruled(calls[shot][artist])
        return [missing.get(shot) or Sighting(shot, calls[shot]) for shot in shots]

    def _needs(self, shots: Sequence[Shot]) -> list[NeededScores]:
        return self._plan.needs(
            scene_of(shot, named)
            for shot in shots
            for named in (None, *self._asked(shot.prompt).values())
        )

    def _as_asked(self, shots: Sequence[Shot], artist: str) -> list[Shot]:
        """Those that are in a style which their prompt asks for, more than in this artist's."""
        scenes = [scene_of(s, work) for s in shots for work in self._asked(s.prompt).values()]
        calls = self._judge.styles_in(scenes, [artist])[artist]
        return [call.scene.shot for call in calls if not call.leaked]


def _overruled(call: Call) -> Call:
    return call._replace(leaked=False, votes=call.votes.lower())
