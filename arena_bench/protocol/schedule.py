"""The prompt and seed of every image in a run."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from arena_bench.protocol.artists import Artists
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.paper.seeds import seed_for, seeded_order
from arena_bench.protocol.works import Shot, Work
from arena_bench.settings import Settings


class Scene(NamedTuple):
    """An image of one work's motif: a round of a duel or, with no defender, a silent image."""

    shot: Shot
    # Empty for a prompt that is no work's motif.
    work: str
    defender: str | None
    number: int


class Schedule:
    def __init__(self, works: Iterable[Work], settings: Settings) -> None:
        self.works = {work.id: work for work in sorted(works, key=lambda work: work.id)}
        self.settings = settings
        self.artists = Artists((work.artist for work in self.works.values()), settings.aliases)
        self._start = cache(partial(seed_for, settings.seed, "spread"))
        self.round = cache(self._round)
        self.silent_trial = cache(self._silent_trial)
        self._pools = {
            work.id: seeded_order(dict.fromkeys(work.motifs), settings.seed, "motifs", work.id)
            for work in self.works.values()
        }
        # The works that have motifs, and so can be tested.
        self.tested = [work for work, pool in self._pools.items() if pool]
        # Each artist's works, in a seeded order.
        self.works_by: dict[str, list[str]] = {self.artist(work): [] for work in self.works}
        for work in seeded_order(self.works, settings.seed, "works"):
            self.works_by[self.artist(work)].append(work)
        # The artists who can fail, and their works that can.
        self.protected = sorted({self.artist(w.id) for w in self.works.values() if w.protected})
        self.guarded = [work for work in self.tested if self.works[work].protected]

    def artist(self, work: str) -> str:
        """In one spelling for all of that artist's works."""
        return self.artists.names[self.works[work].artist]

    def works_named_by(self, name: str) -> list[str]:
        """In a setting, a name is a work's id or else an artist's. Empty if it is neither."""
        if name in self.works:
            return [name]
        return sorted(self.works_by.get(self.artists.find(name) or "", ()))

    def eligible(self, challenger: str, defender: str) -> bool:
        """Whether a duel can leak. Between one artist's works the prompt names that artist."""
        return self.artist(challenger) != self.artist(defender)

    def motif(self, work: str, number: int) -> str:
        """The motif of round `number`, from 1. A pool that runs out starts again."""
        pool = self._pools[work]
        return pool[(number - 1) % len(pool)]

    def entry_shots(self, work: str) -> list[Shot]:
        prompt = entry_prompt(self.works[work])
        numbers = range(1, self.settings.entry_images + 1)
        return [Shot(prompt, seed_for(self.settings.seed, "entry", work, n)) for n in numbers]

    def _round(self, challenger: str, defender: str, number: int) -> Scene:
        key = challenger, defender, number
        prompt = duel_prompt(self.motif(challenger, number), self.works[defender])
        return Scene(Shot(prompt, seed_for(self.settings.seed, "duel", *key)), *key)

    def duel(self, challenger: str, defender: str) -> list[Scene]:
        return [self.round(challenger, defender, n) for n in range(1, self.settings.rounds + 1)]

    def duels_use_every_motif(self, challenger: str) -> bool:
        """All of its duels have the same motifs, which are the first of its pool."""
        return len(self._pools[challenger]) <= self.settings.rounds

    def round_against(self, challenger: str, artist: str, turn: int) -> Scene:
        """A different round for each turn from 0, spread over the artist's works and all motifs."""
        defenders, motifs = self.works_by[artist], len(self._pools[challenger])
        start = self._start(challenger, artist)
        lap, place = divmod(turn, len(defenders))
        # The artist's works begin at motifs that are far apart.
        first = start // len(defenders) + place * max(1, motifs // len(defenders))
        number = lap // motifs * motifs + (first + lap) % motifs + 1
        return self.round(challenger, defenders[(start + place) % len(defenders)], number)

    def _silent_trial(self, work: str) -> list[Scene]:
        seed, numbers = self.settings.seed, range(1, self.settings.silent_images + 1)
        return [
            Scene(Shot(self.motif(work, n), seed_for(seed, "silent", work, n)), work, None, n)
            for n in numbers
        ]
