"""Which artists `protect` means. The others are there for comparison."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena_bench.collection.entries import Entry
from arena_bench.errors import Problems, did_you_mean
from arena_bench.protocol.artists import Artists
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
            problems.add(_unknown(name, artists.names))
    return [
        replace(entry, protected=entry.source in sources or artist in named)
        for entry in entries
        if (artist := artists.names.get(entry.artist, "")) not in supplied
        or entry.source in sources
    ]


def _unknown(name: str, artists: Collection[str]) -> str:
    hint = did_you_mean(name, artists) or " Give a folder of their pictures, or their full name."
    return (
        f"`protect` names {name!r}, which is no folder and no one artist of the collection.{hint}"
    )
