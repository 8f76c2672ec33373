"""Which works a run has: those protected, those for comparison, the filters and the sample."""

import difflib
import filecmp
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena_bench.collection.aliases import Aliases
from arena_bench.collection.entries import Entry
from arena_bench.errors import InputError, Problems, did_you_mean, some
from arena_bench.protocol.artists import Artists, spelling_key
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.settings import BUNDLED, Settings

# So many artists can be compared with each other.
_ENOUGH_ARTISTS = 8


def protected_sources(settings: Settings) -> list[str]:
    paths = {one: os.path.expanduser(one) for one in settings.protect}  # noqa: PTH111
    return [one for one, path in paths.items() if one in BUNDLED or os.path.exists(path)]  # noqa: PTH110


def comparison_sources(settings: Settings, protected: Sequence[Entry]) -> list[str]:
    """The default paintings are not downloaded for a holder who has artists enough."""
    own = protected_sources(settings)
    by_default = settings.collection == Settings.collection and not settings.masterpieces_folder
    enough = len({entry.artist for entry in protected}) >= _ENOUGH_ARTISTS
    if by_default and enough and set(own) == set(settings.protect):
        return []
    return [source for source in dict.fromkeys(settings.collection) if source not in own]


def with_protection(
    entries: Sequence[Entry], settings: Settings, problems: Problems
) -> list[Entry]:
    """An artist with a folder in `protect` is known by its pictures, and by no others.

    Another collection may well hold the same ones, and a copy would take a share of their hits.
    """
    if not settings.protect:
        return list(entries)
    sources = protected_sources(settings)
    artists = Artists((entry.artist for entry in entries if entry.artist), settings.aliases)
    supplied = {artists.names.get(entry.artist) for entry in entries if entry.source in sources}
    named = set()
    for name in (one for one in settings.protect if one not in sources):
        if artist := artists.find(name):
            named.add(artist)
        else:
            hint = did_you_mean(name, artists.names)
            problems.add(
                f"`protect` names {name!r}, which is no folder and no one artist of the collection."
                + (hint or " Give a folder of their pictures, or their full name.")
            )
    return [
        replace(entry, protected=entry.source in sources or artist in named)
        for entry in entries
        if (artist := artists.names.get(entry.artist, "")) not in supplied
        or entry.source in sources
    ]


def select(entries: Sequence[Entry], settings: Settings, problems: Problems) -> list[Entry]:
    """The `must_test` works pass both filters, and count towards the sample.

    Protected artists pass `artists`, and have a sample of their own.
    """
    required = _required(entries, settings)
    kept = list(entries)
    if settings.artists:
        spellings = _wanted_spellings(kept, settings, problems)
        spellings |= {entry.artist for entry in kept if settings.protect and entry.protected}
        # A work of unknown artist may be a wanted one: it stays, to be reported.
        kept = [
            e for e in kept if e.artist in spellings or e.id in required or not e.artist_is_known
        ]
    if settings.sample is None:
        return kept
    drawn = set(required)
    for protected in (True, False):
        ids = {entry.id for entry in kept if entry.protected == protected}
        room = max(0, settings.sample - len(ids & required))
        drawn.update(_in_turn(kept, ids - required, settings, protected)[:room])
    lost = _protected_artists(kept) - _protected_artists(e for e in kept if e.id in drawn)
    if lost and settings.protect:
        problems.add(f"A `sample` of {settings.sample} leaves out {some(lost)}. Raise it.")
    return [entry for entry in kept if entry.id in drawn]


def _protected_artists(entries: Iterable[Entry]) -> set[str]:
    return {entry.artist for entry in entries if entry.protected}


def _in_turn(
    entries: Sequence[Entry], ids: set[str], settings: Settings, protected: bool
) -> list[str]:
    """In a seeded order. Protected artists take turns, so that a sample has some of each."""
    order = seeded_order(ids, settings.seed, "sample")
    if not (settings.protect and protected):
        return order
    artists = {entry.id: entry.artist for entry in entries}
    turns = defaultdict[str, Iterator[int]](itertools.count)
    return sorted(order, key=lambda work: next(turns[artists[work]]))


def _required(entries: Sequence[Entry], settings: Settings) -> set[str]:
    ids = set(settings.must_test)
    if not (names := ids.difference(entry.id for entry in entries)):
        return ids
    artists = Artists((entry.artist for entry in entries if entry.artist), settings.aliases)
    meant = set(map(artists.find, names))
    return ids | {e.id for e in entries if e.artist and artists.names[e.artist] in meant}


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


def without_repeats(entries: Sequence[Entry], problems: Problems) -> list[Entry]:
    """Works that share an id are a clash, or one work that is filed under each of its styles."""
    first: dict[str, Entry] = {}
    kept = []
    for entry in entries:
        earlier = entry if entry.flaw else first.setdefault(entry.id, entry)
        if earlier is not entry:
            if _is_one_work(earlier, entry):
                continue
            problems.add(
                f"The id {entry.id!r} belongs to two works: {earlier.where} and {entry.where}. "
                "Remove one, or give it another id or file name."
            )
        kept.append(entry)
    return kept


def _is_one_work(a: Entry, b: Entry) -> bool:
    if (a.source, a.title, a.artist, a.motifs) != (b.source, b.title, b.artist, b.motifs):
        return False
    # Pillow is slow to import, and most collections repeat nothing.
    from arena_bench.collection.originals import thumbprint_of
    from arena_bench.collection.thumbprints import same_picture

    try:
        if a.path.suffix == b.path.suffix and filecmp.cmp(a.path, b.path, shallow=False):
            return a.path != b.path
        return same_picture(thumbprint_of(a.path), thumbprint_of(b.path))
    except (OSError, InputError):
        return False
