"""Narrows a collection to the chosen artists and a seeded sample."""

import difflib
from collections.abc import Collection, Sequence

from arena_bench.collection.entries import Entry, is_garbled
from arena_bench.errors import Problems
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.works import name_key
from arena_bench.settings import Settings


def select(entries: Sequence[Entry], settings: Settings, problems: Problems) -> list[Entry]:
    """The `must_test` works pass both filters, and count towards the sample."""
    required = set(settings.must_test)
    kept = list(entries)
    if settings.artists:
        spellings = _spellings_of(settings.artists, {entry.artist for entry in kept}, problems)
        # A work of unknown artist may be a wanted one: it stays, to be reported.
        kept = [
            e for e in kept if e.artist in spellings or e.id in required or not e.artist_is_known
        ]
    if settings.sample is not None:
        ids = {entry.id for entry in kept}
        room = max(0, settings.sample - len(ids & required))
        drawn = required.union(seeded_order(ids - required, settings.seed, "sample")[:room])
        kept = [entry for entry in kept if entry.id in drawn]
    return kept


def _spellings_of(wanted: Sequence[str], present: Collection[str], problems: Problems) -> set[str]:
    """The collection's names for the wanted artists, with garbled ones that may be theirs."""
    keys = {name: name_key(name) for name in present}
    garbled = {key: name for name, key in keys.items() if is_garbled(name)}
    spellings = set()
    for artist in wanted:
        key = name_key(artist)
        found = {name for name in present if keys[name] == key}
        found.update(garbled[near] for near in difflib.get_close_matches(key, garbled, cutoff=0.75))
        if not found:
            fuller = sorted(name for name in present if key in keys[name])
            nearest = fuller or difflib.get_close_matches(artist.title(), present)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            problems.add(f"`artists` names {artist!r}, who has no work in the collection.{hint}")
        spellings |= found
    return spellings
