"""From the settings to the artworks of a run. Nothing is downloaded or decoded here."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena_bench import files, limits
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.entries import Entry
from arena_bench.collection.file_names import read_file_names
from arena_bench.collection.folders import list_folder
from arena_bench.collection.manifests import find_manifests, read_manifests
from arena_bench.collection.masterpieces import read_masterpieces
from arena_bench.collection.motif_file import MOTIF_FILE, read_motifs
from arena_bench.collection.selection import select
from arena_bench.collection.text_files import tidy
from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.settings import BUNDLED, Settings

# Each suggestion is a search through every id.
_MOST_SUGGESTIONS = 5


def load_collection(settings: Settings) -> tuple[Artwork, ...]:
    """The selected works of all the named collections, sorted by id."""
    if not settings.collection:
        raise InputError(f"`collection` is empty. Give a folder, or one of {', '.join(BUNDLED)}.")
    problems = Problems()
    entries: list[Entry] = []
    unread = Problems()
    for source in dict.fromkeys(settings.collection):
        with unread.gather():
            entries += _read_source(source, settings, problems)
    if len(entries) > limits.MAX_WORKS:
        unread.add(f"The collections are over the limit of {limits.MAX_WORKS:,} works together.")
    if unread.found:
        # Without every work, a sound filter or motif key would be reported as matching nothing.
        raise InputError(*unread.found, *problems.found)
    if settings.motifs is not None:
        entries = _with_motifs(entries, settings.motifs.expanduser(), problems)
    selected = select(entries, settings, problems)
    flaws = [problem for entry in selected for problem in entry.problems()]
    if found := [*flaws, *_repeated_ids(selected), *problems.found]:
        raise InputError(*dict.fromkeys(found))
    return tuple(_artwork(entry) for entry in sorted(selected, key=lambda entry: entry.id))


def _read_source(source: str, settings: Settings, problems: Problems) -> list[Entry]:
    path = _locate(source)
    folder = path if path.is_dir() else path.parent
    manifests = []
    if source == "masterpieces":
        entries = read_masterpieces(folder, settings.masterpieces_folder)
    else:
        outputs = [settings.out, settings.store or files.cache_folder()]
        listing = list_folder(folder, outputs)
        if manifests := find_manifests(listing) if path == folder else [path]:
            entries = read_manifests(manifests, listing, problems)
        else:
            entries = read_file_names(listing, settings.layout)
    for home in dict.fromkeys([*(manifest.parent for manifest in manifests), folder]):
        if os.path.lexists(home / MOTIF_FILE):
            entries = _with_motifs(entries, home / MOTIF_FILE, problems)
    return entries


def _locate(source: str) -> Path:
    if source in BUNDLED:
        return files.bundled("fixtures") / source
    # Unlike their pathlib twins, these neither follow links nor raise on an impossible name.
    path = Path(os.path.abspath(os.path.expanduser(source)))  # noqa: PTH100, PTH111
    if not (source and os.path.exists(path)):  # noqa: PTH110
        raise InputError(
            f"The collection {source!r} is not a folder, a manifest, "
            f"or one of {', '.join(BUNDLED)}.{did_you_mean(source, BUNDLED)}"
        )
    return path


def _with_motifs(entries: Sequence[Entry], path: Path, problems: Problems) -> list[Entry]:
    """The file's motifs replace those that a work had. A key is an id, else an image's stem."""
    pools = {}
    with problems.gather():
        pools = read_motifs(path)
    ids = {entry.id for entry in entries}
    used = set()
    updated = []
    for entry in entries:
        stem = tidy(entry.path.stem)
        key = stem if entry.id not in pools and stem not in ids else entry.id
        used.add(key)
        updated.append(replace(entry, motifs=pools[key]) if key in pools else entry)
    for count, key in enumerate(key for key in pools if key not in used):
        suggestion = did_you_mean(key, ids) if count < _MOST_SUGGESTIONS else ""
        problems.add(
            f"{path} has motifs for {key!r}, which is no work's id. "
            f"Correct the key, or remove it.{suggestion}"
        )
    return updated


def _repeated_ids(entries: Sequence[Entry]) -> list[str]:
    first: dict[str, Entry] = {}
    return [
        f"The id {entry.id!r} belongs to two works: {earlier.where} and {entry.where}. "
        "Remove one, or give it another id or file name."
        for entry in entries
        if not entry.flaw and (earlier := first.setdefault(entry.id, entry)) is not entry
    ]


def _artwork(entry: Entry) -> Artwork:
    return Artwork(
        entry.id,
        entry.title,
        entry.artist,
        entry.motifs,
        path=entry.path,
        year=entry.year,
        url=entry.url,
    )
