"""Gives each work the artist's name that its prompts will use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from arena_bench.collection.found_work import FoundWork
from arena_bench.collection.text_files import tidy
from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.protocol.artists import spelling_key
from arena_bench.protocol.spoken_names import spoken_name


class Aliases:
    """The user's word on who is who. One alias may lead to another."""

    def __init__(self, given: Mapping[str, str] | None) -> None:
        self._artists: dict[str, str] = {}
        for name, artist in (given or {}).items():
            if not (tidy(name) and tidy(artist)):
                raise InputError(
                    f"`aliases` has {f'{name}={artist}'!r}, which lacks a name. Write NAME=ARTIST."
                )
            if self._artists.setdefault(spelling_key(tidy(name)), tidy(artist)) != tidy(artist):
                raise InputError(f"`aliases` gives two artists for {name!r}. Keep one.")

    def artist_for(self, name: str) -> str | None:
        """As the user wrote it. None for a name with no alias."""
        keys = self.followed(name)
        return self._artists[keys[-1]] if keys else None

    def followed(self, name: str) -> list[str]:
        """The keys of the aliases that lead from this name to its artist."""
        keys: list[str] = []
        key = spelling_key(name)
        while key in self._artists and key not in keys[-1:]:
            if key in keys:
                raise InputError(f"`aliases` leads from {name!r} round in a circle. Remove one.")
            keys.append(key)
            key = spelling_key(self._artists[key])
        return keys


def with_spoken_artists(
    works: Sequence[FoundWork], given: Mapping[str, str] | None, problems: Problems
) -> list[FoundWork]:
    aliases = Aliases(given)
    written = {work.artist for work in works}
    problems.add(*_idle(given or {}, aliases, written))
    aliased = {name: aliases.artist_for(name) for name in written}
    return [
        replace(work, artist=artist, artist_was_garbled=False)
        if (artist := aliased[work.artist])
        else replace(work, artist=spoken_name(work.artist))
        for work in works
    ]


def _idle(given: Mapping[str, str], aliases: Aliases, written: set[str]) -> Iterator[str]:
    used = {key for name in written for key in aliases.followed(name)}
    for name in given:
        if spelling_key(tidy(name)) not in used:
            hint = did_you_mean(name, written) or " Correct it or remove it."
            yield f"`aliases` names {name!r}, who has no work in the collection.{hint}"
