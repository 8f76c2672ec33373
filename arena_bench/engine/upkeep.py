"""Sizing, verifying and pruning a store. Only files with the store's own names are touched."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from arena_bench.engine.score_index import ScoreIndex
from arena_bench.engine.store import IMAGE_NAME, Store
from arena_bench.files import PARTIAL_SUFFIX

# A younger half-written file may belong to a run that is going on.
_ABANDONED_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class ImageFiles:
    """An image and its thumbnail."""

    name: str
    files: tuple[Path, ...]
    size: int
    last_used: float


def _own_files(store: Store, pattern: str) -> list[Path]:
    found = store.renders.glob(f"[0-9a-f][0-9a-f]/{pattern}")
    return [p for p in found if p.is_file() and not p.is_symlink() and not p.parent.is_symlink()]


def contents(store: Store) -> list[ImageFiles]:
    """The least recently used first."""
    files: dict[str, list[Path]] = {}
    for path in _own_files(store, "*.png") + _own_files(store, "*.webp"):
        if IMAGE_NAME.fullmatch(path.stem) and path.parent.name == path.stem[:2]:
            files.setdefault(path.stem, []).append(path)
    found = []
    for name, paths in files.items():
        stats = [path.stat() for path in paths]
        size, last_used = sum(s.st_size for s in stats), max(s.st_mtime for s in stats)
        found.append(ImageFiles(name, tuple(paths), size, last_used))
    return sorted(found, key=lambda image: image.last_used)


def damaged(store: Store) -> list[ImageFiles]:
    """Decodes every image."""
    return [
        image
        for image in contents(store)
        if not (stored := store.find(image.name)) or store.read(stored) is None
    ]


def surplus(store: Store, unused_days: float | None, most_bytes: float | None) -> list[ImageFiles]:
    listed = contents(store)
    size = sum(image.size for image in listed)
    chosen = []
    for image in listed:
        old = unused_days is not None and time.time() - image.last_used >= unused_days * 86400
        if old or (most_bytes is not None and size > most_bytes):
            chosen.append(image)
            size -= image.size
    return chosen


def remove(store: Store, unwanted: Iterable[ImageFiles]) -> None:
    """Also drops the scores that no image is left for, and files that a killed run left."""
    with store.writing():
        for path in (path for image in unwanted for path in image.files):
            path.unlink(missing_ok=True)
        for path in _own_files(store, f".*{PARTIAL_SUFFIX}"):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink(missing_ok=True)
    left = (store.find(image.name) for image in contents(store))
    ScoreIndex(store).keep_only(stored.digest for stored in left if stored)
