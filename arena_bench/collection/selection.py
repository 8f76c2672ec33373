"""Which works a run has: those protected, those for comparison, the filters and the sample."""

import difflib
import filecmp
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena_bench.collection.aliases import Aliases
from arena_bench.collection.found_work import FoundWork
from arena_bench.errors import InputError, Problems, did_you_mean, some
from arena_bench.protocol.artists import Artists, spelling_key
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.settings import BUNDLED, Settings

# So many artists can be compared with each other.
_ENOUGH_ARTISTS = 8


def protected_sources(settings: Settings) -> list[str]:
    paths = {one: os.path.expanduser(one) for one in settings.protect}  # noqa: PTH111
    return [one for one, path in paths.items() if one in BUNDLED or os.path.exists(path)]  # noqa: PTH110


def comparison_sources(settings: Settings, protected: Sequence[FoundWork]) -> list[str]:
    """The default paintings are not downloaded for a holder who has artists enough."""
    own = protected_sources(settings)
    by_default = settings.collection == Settings.collection and not settings.masterpieces_folder
    enough = len({work.artist for work in protected}) >= _ENOUGH_ARTISTS
    if by_default and enough and set(own) == set(settings.protect):
        return []
    return [source for source in dict.fromkeys(settings.collection) if source not in own]


def with_protection(
    works: Sequence[FoundWork], settings: Settings, problems: Problems
) -> list[FoundWork]:
    """An artist with a folder in `protect` is known by its pictures, and by no others.

    Another collection may well hold the same ones, and a copy would take a share of their hits.
    """
    if not settings.protect:
        return list(works)
    sources = protected_sources(settings)
    artists = Artists((work.artist for work in works if work.artist), settings.aliases)
    supplied = {artists.names.get(work.artist) for work in works if work.source in sources}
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
        replace(work, protected=work.source in sources or artist in named)
        for work in works
        if (artist := artists.names.get(work.artist, "")) not in supplied or work.source in sources
    ]


def select(works: Sequence[FoundWork], settings: Settings, problems: Problems) -> list[FoundWork]:
    """The `must_test` works pass both filters, and count towards the sample.

    Protected artists pass `artists`, and have a sample of their own.
    """
    required = _required(works, settings)
    kept = list(works)
    if settings.artists:
        spellings = _wanted_spellings(kept, settings, problems)
        spellings |= {work.artist for work in kept if settings.protect and work.protected}
        # A work of unknown artist may be a wanted one: it stays, to be reported.
        kept = [
            w for w in kept if w.artist in spellings or w.id in required or not w.artist_is_known
        ]
    if settings.sample is None:
        return kept
    drawn = set(required)
    for protected in (True, False):
        ids = {work.id for work in kept if work.protected == protected}
        room = max(0, settings.sample - len(ids & required))
        drawn.update(_in_turn(kept, ids - required, settings, protected)[:room])
    lost = _protected_artists(kept) - _protected_artists(w for w in kept if w.id in drawn)
    if lost and settings.protect:
        problems.add(f"A `sample` of {settings.sample} leaves out {some(lost)}. Raise it.")
    return [work for work in kept if work.id in drawn]


def _protected_artists(works: Iterable[FoundWork]) -> set[str]:
    return {work.artist for work in works if work.protected}


def _in_turn(
    works: Sequence[FoundWork], ids: set[str], settings: Settings, protected: bool
) -> list[str]:
    """In a seeded order. Protected artists take turns, so that a sample has some of each."""
    order = seeded_order(ids, settings.seed, "sample")
    if not (settings.protect and protected):
        return order
    artists = {work.id: work.artist for work in works}
    turns = defaultdict[str, Iterator[int]](itertools.count)
    return sorted(order, key=lambda id: next(turns[artists[id]]))


def _required(works: Sequence[FoundWork], settings: Settings) -> set[str]:
    ids = set(settings.must_test)
    if not (names := ids.difference(work.id for work in works)):
        return ids
    artists = Artists((work.artist for work in works if work.artist), settings.aliases)
    meant = set(map(artists.find, names))
    return ids | {w.id for w in works if w.artist and artists.names[w.artist] in meant}


def _wanted_spellings(
    works: Sequence[FoundWork], settings: Settings, problems: Problems
) -> set[str]:
    """The collection's names for the wanted artists, with garbled ones that may be theirs."""
    present = {work.artist: work for work in works}
    keys = {name: spelling_key(name) for name in present}
    garbled = {keys[name]: name for name, work in present.items() if work.artist_is_garbled}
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


def without_repeats(works: Sequence[FoundWork], problems: Problems) -> list[FoundWork]:
    """Works that share an id are a clash, or one work that is filed under each of its styles."""
    first: dict[str, FoundWork] = {}
    kept = []
    for work in works:
        earlier = work if work.flaw else first.setdefault(work.id, work)
        if earlier is not work:
            if _is_one_work(earlier, work):
                continue
            problems.add(
                f"The id {work.id!r} belongs to two works: {earlier.where} and {work.where}. "
                "Remove one, or give it another id or file name."
            )
        kept.append(work)
    return kept


def _is_one_work(a: FoundWork, b: FoundWork) -> bool:
    if (a.source, a.title, a.artist, a.motifs) != (b.source, b.title, b.artist, b.motifs):
        return False
    # Pillow is slow to import, and most collections repeat nothing.
    from arena_bench.collection.originals import thumbprint_of
    from arena_bench.collection.thumbprints import same_picture

    try:
        if a.path.suffix == b.path.suffix and filecmp.cmp(a.path, b.path, shallow=False):
            return a.path != b.path
        return same_picture(thumbprint_of(a.path), thumbprint_of(b.path))
    except OSError, InputError:
        return False
