"""Narrows a collection to the chosen artists and a seeded sample."""

import difflib
from collections.abc import Sequence

from arena_bench.collection.aliases import Aliases
from arena_bench.collection.entries import Entry
from arena_bench.errors import Problems
from arena_bench.protocol.artists import Artists, spelling_key
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.settings import Settings


def select(entries: Sequence[Entry], settings: Settings, problems: Problems) -> list[Entry]:
    """The `must_test` works pass both filters, and count towards the sample."""
    required = set(settings.must_test)
    kept = list(entries)
    if settings.artists:
        spellings = _wanted_spellings(kept, settings, problems)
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


def _wanted_spellings(entries: Sequence[Entry], settings: Settings, problems: Problems) -> set[str]:
    """The collection's names for the wanted artists, with garbled ones that may be theirs."""
    present = {entry.artist: entry for entry in entries}
    keys = {name: spelling_key(name) for name in present}
    garbled = {keys[name]: name for name, entry in present.items() if entry.artist_is_garbled}
    aliases = Aliases(settings.aliases)
    meant = {wanted: aliases.artist_for(wanted) or wanted for wanted in settings.artists}
    people = Artists([*present, *meant.values()], settings.aliases).keys
    spellings = set()
    for wanted, artist in meant.items():
        key = spelling_key(artist)
        found = {name for name in present if people[name] == people[artist]}
        found.update(garbled[near] for near in difflib.get_close_matches(key, garbled, cutoff=0.75))
        if not found:
            fuller = sorted(name for name in present if key in keys[name])
            nearest = fuller or difflib.get_close_matches(artist.title(), present)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            problems.add(f"`artists` names {wanted!r}, who has no work in the collection.{hint}")
        spellings |= found
    return spellings
