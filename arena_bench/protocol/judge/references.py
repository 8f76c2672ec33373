"""Which images the judge learns from.

They depend on the collection and the seed alone, never on a roster or a selection, so an image
gets the same call wherever it appears. Their number grows in step with the collection.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import cache

from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.schedule import Scene, Schedule
from arena_bench.protocol.turns import in_turn

IMAGES_A_NAME = 20
IMAGES_OF_NOBODY = 80
ARTISTS_A_PANEL = 24
ORIGINALS_AN_ARTIST = 4
SAMPLE_ROUNDS = 12
SAMPLE_SILENT_IMAGES = 8


class References:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        artists = list(schedule.works_by)
        count = math.ceil(len(artists) / ARTISTS_A_PANEL)
        # A panel is the artists that the judge tells apart from each other.
        # Neighbours share one, since cases run in the order of the works.
        edges = [len(artists) * place // count for place in range(count + 1)]
        self.panels = [tuple(artists[start:end]) for start, end in itertools.pairwise(edges)]
        self.panel_of = {artist: panel for panel in self.panels for artist in panel}
        tested = set(schedule.tested)
        shuffled = seeded_order(artists, schedule.settings.seed, "artists")
        own = ([w for w in schedule.works_by[artist] if w in tested] for artist in shuffled)
        # Every work with motifs, with the artists taking turns.
        self.works_in_turn = in_turn(own)
        self.turn_of = {work: turn for turn, work in enumerate(self.works_in_turn)}
        # Every name is rendered on these works' motifs, so that subjects cancel between names.
        self._lenders = self.works_in_turn[:IMAGES_A_NAME]
        self.naming = cache(self._naming)
        self.sample = cache(self._sample)

    def obstacles(self) -> list[str]:
        if len(set(map(self._schedule.artist, self._lenders))) > 1:
            return []
        return [
            "The judge learns each style from other artists' motifs, so works by at least "
            "2 artists need motifs. Add such works, or run `arena-bench motifs`."
        ]

    def _naming(self, artist: str) -> list[Scene]:
        turns = itertools.product(range(IMAGES_A_NAME), self._lenders)
        rounds = (self._schedule.round_against(work, artist, turn) for turn, work in turns)
        return list(itertools.islice(rounds, IMAGES_A_NAME))

    def naming_nobody(self) -> list[Scene]:
        turns = zip(*map(self._schedule.silent_trial, self._lenders), strict=True)
        return [scene for turn in turns for scene in turn][:IMAGES_OF_NOBODY]

    def originals(self, artist: str) -> list[str]:
        return self._schedule.works_by[artist][:ORIGINALS_AN_ARTIST]

    def lone_works(self, artists: Iterable[str]) -> dict[str, str]:
        """Of these artists, those with one work, whose style the originals mix with its subject."""
        own = {artist: self._schedule.works_by[artist] for artist in artists}
        return {
            a: w[0] for a, w in own.items() if len(w) == 1 and self._schedule.works[w[0]].motifs
        }

    def spread(self, work: str) -> Iterator[Scene]:
        """Endless rounds of this challenger, with the other artists of its panel taking turns."""
        artist, seed = self._schedule.artist(work), self._schedule.settings.seed
        others = seeded_order(set(self.panel_of[artist]) - {artist}, seed, "spread", work)
        for turn in itertools.count() if others else ():
            yield from (self._schedule.round_against(work, other, turn) for other in others)

    def _sample(self, work: str) -> list[Scene]:
        """The rounds that show how this work's motifs look under other names."""
        return list(itertools.islice(self.spread(work), SAMPLE_ROUNDS))

    def silent_sample(self, work: str, by_originals: bool) -> list[Scene]:
        """The images that show whether its motifs alone are often like its artist's originals.

        All are needed where the originals decide. Elsewhere their vote is only kept for pairing.
        """
        return self._schedule.silent_trial(work)[: None if by_originals else SAMPLE_SILENT_IMAGES]

    def of_every_artist(self) -> list[Scene]:
        """All that the judge looks at to know the whole collection's styles."""
        return self.behind([], self._schedule.works_by)

    def behind(self, scenes: Iterable[Scene], artists: Iterable[str] = ()) -> list[Scene]:
        """All that the judge looks at to call these scenes, and to know these artists."""
        listed, artist_of = list(scenes), self._schedule.artist
        works = dict.fromkeys(scene.work for scene in listed if scene.work)
        judged = dict.fromkeys([*artists, *map(artist_of, works)])
        panels = dict.fromkeys([self.panels[0], *(self.panel_of[artist] for artist in judged)])
        named = [artist for panel in panels for artist in panel]
        works |= dict.fromkeys(self.lone_works(named).values())
        named += (artist_of(scene.defender) for scene in listed if scene.defender)
        return [
            *(scene for artist in dict.fromkeys(named) for scene in self.naming(artist)),
            *self.naming_nobody(),
            *(scene for work in works for scene in self.sample(work)),
        ]
