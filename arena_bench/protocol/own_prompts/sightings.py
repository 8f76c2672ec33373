"""Asks the judge about the images of any prompts, and keeps none of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.observation import Missing, NeededScores
from arena_bench.protocol.own_prompts.prompt_list import Asked
from arena_bench.protocol.own_prompts.shots import scene_of
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.streaming import streamed
from arena_bench.protocol.works import Shot

_PROMPTS_REMEMBERED = 1024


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
