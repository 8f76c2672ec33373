"""From the settings to the artworks of a run. Nothing is downloaded here."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena_bench import files, limits
from arena_bench.collection.aliases import with_spoken_artists
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.file_names import NoTitlesError, read_artist_folders, read_file_names
from arena_bench.collection.folders import Listing, list_folder
from arena_bench.collection.found_work import FoundWork, is_untitled
from arena_bench.collection.manifests import (
    ManifestColumns,
    find_manifests,
    read_manifests,
    why_not_manifests,
)
from arena_bench.collection.masterpieces import read_masterpieces
from arena_bench.collection.motif_file import MOTIF_FILE, key_of, read_motifs
from arena_bench.collection.selection import (
    comparison_sources,
    protected_sources,
    select,
    with_protection,
    without_repeats,
)
from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.protocol.works import typed_key
from arena_bench.settings import BUNDLED, Settings

# Each suggestion is a search through every id.
_MOST_SUGGESTIONS = 5


def load_collection(settings: Settings) -> tuple[Artwork, ...]:
    """The selected works of all the named collections, sorted by id."""
    if not settings.collection:
        raise InputError(f"`collection` is empty. Give a folder, or one of {', '.join(BUNDLED)}.")
    problems = Problems()
    works: list[FoundWork] = []
    unread = Problems()
    columns = ManifestColumns(settings.columns)

    def read_all(sources: Sequence[str]) -> None:
        for source in sources:
            with unread.gather():
                read = _read_source(source, settings, columns, problems)
                works.extend(replace(work, source=source) for work in read)

    read_all(protected_sources(settings))
    read_all(comparison_sources(settings, works))
    if len(works) > limits.MAX_WORKS:
        unread.add(f"The collections are over the limit of {limits.MAX_WORKS:,} works together.")
    if unread.found:
        # Without every work, a sound filter or motif key would be reported as matching nothing.
        raise InputError(*unread.found, *problems.found)
    problems.add(*columns.unused())
    works = with_spoken_artists(works, settings.aliases, problems)
    problems.add(*_idle_words(settings.allow_words, works))
    if settings.motifs is not None:
        works = _with_motifs(works, settings.motifs.expanduser(), problems)
    works = with_protection(works, settings, problems)
    selected = without_repeats(select(works, settings, problems), problems)
    flaws = [problem for work in selected for problem in work.problems()]
    if found := [*flaws, *problems.found]:
        raise InputError(*dict.fromkeys(found))
    ordered = sorted(selected, key=lambda work: work.id)
    return tuple(_artwork(work, settings.allow_words) for work in ordered)


def _read_source(
    source: str, settings: Settings, columns: ManifestColumns, problems: Problems
) -> list[FoundWork]:
    path = _locate(source)
    folder = path if path.is_dir() else path.parent
    manifests = []
    if source == "masterpieces":
        works = read_masterpieces(folder, settings.masterpieces_folder)
    else:
        outputs = [settings.out, settings.store or files.cache_folder()]
        listing = list_folder(folder, outputs)
        if manifests := find_manifests(listing, columns) if path == folder else [path]:
            works = read_manifests(manifests, listing, columns, problems)
        else:
            works = _read_without_manifest(listing, settings, columns)
    for home in dict.fromkeys([*(manifest.parent for manifest in manifests), folder]):
        if os.path.lexists(home / MOTIF_FILE):
            works = _with_motifs(works, home / MOTIF_FILE, problems)
    return works


def _read_without_manifest(
    listing: Listing, settings: Settings, columns: ManifestColumns
) -> list[FoundWork]:
    try:
        return read_file_names(listing, settings.layout)
    except NoTitlesError as error:
        if settings.protect:
            return read_artist_folders(listing)
        # A table beside the pictures is likelier to hold their titles than their names are.
        raise InputError(*why_not_manifests(listing.tables, columns), *error.problems) from None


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


def _with_motifs(works: Sequence[FoundWork], path: Path, problems: Problems) -> list[FoundWork]:
    """The file's motifs replace those that a work had."""
    pools = {}
    with problems.gather():
        pools = read_motifs(path)
    ids = {work.id for work in works}
    keys = [key_of(work.id, work.path, pools, ids) for work in works]
    used = set(keys)
    for count, key in enumerate(key for key in pools if key not in used):
        suggestion = did_you_mean(key, ids) if count < _MOST_SUGGESTIONS else ""
        problems.add(
            f"{path} has motifs for {key!r}, which is no work's id. "
            f"Correct the key, or remove it.{suggestion}"
        )
    return [
        replace(work, motifs=pools[key]) if key in pools else work
        for work, key in zip(works, keys, strict=True)
    ]


def _idle_words(allowed: Sequence[str], works: Sequence[FoundWork]) -> list[str]:
    """Against the whole collection, so that one setting serves every filter."""
    texts = (f"{work.title} {work.artist}" for work in works if allowed)
    everything = " ".join(map(typed_key, texts))
    return [
        f"`allow_words` has {text!r}, which is in no title and no artist's name. "
        "Correct it or remove it."
        for text in allowed
        if not all(typed_key(word).removesuffix("s") in everything for word in text.split())
    ]


def _artwork(work: FoundWork, allowed_words: tuple[str, ...]) -> Artwork:
    return Artwork(
        work.id,
        "" if is_untitled(work.title) else work.title,
        work.artist,
        work.motifs,
        allowed_words,
        work.protected,
        path=work.path,
        year=work.year,
        url=work.url,
        from_file_name=work.from_file_name,
    )
