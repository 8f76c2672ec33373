"""Fills a report's `images` folder within a size budget, reusing the files that are there."""

import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_bench.errors import InputError
from arena_bench.files import write_atomically
from arena_bench.protocol.records import Picture
from arena_bench.reports import exhibits
from arena_bench.reports.page import illustrations
from arena_bench.reports.pictures import (
    IMAGES_FOLDER,
    Pictures,
    large_path,
    original_path,
    picture_path,
)
from arena_bench.reports.report import Report
from arena_bench.reports.story import Story

FOLDER_BYTES = 57_000_000
# What a round or a trial's image costs in the JSON, HTML, JUnit and CSV files together.
TEXT_BYTES_A_PICTURE = 850
# However much text a very large run has, its pictures get this.
LEAST_PICTURE_BYTES = 30_000_000
MOST_ENLARGED = 48
THUMBNAIL_SIDE = 256
LARGE_SIDE = 512
LARGE_BYTES = 64_000
# Lists the files that are ours to remove.
INDEX = f"{IMAGES_FOLDER}/arena-bench-index.txt"
_DISK_BLOCK = 4096


@contextmanager
def gallery(
    report: Report, story: Story, folder: Path, pictures: Pictures, show_originals: bool
) -> Iterator[set[str]]:
    """Gives the paths that the page may use. Stale files go only once the new page is written."""
    text_bytes = TEXT_BYTES_A_PICTURE * exhibits.picture_count(report)
    images = _Images(folder, max(LEAST_PICTURE_BYTES, FOLDER_BYTES - text_bytes))
    try:
        images.add_thumbnails(exhibits.leaks(report), pictures, required=True)
        images.add_thumbnails(illustrations.generated_images(report, story), pictures, True)
        if show_originals:
            works = {work.id: work for work in report.artworks}
            wanted = (*exhibits.works_to_show(report), *illustrations.originals(story))
            shown = (works[work] for work in wanted if work in works)
            images.add_large({original_path(one): pictures.original(one.id) for one in shown})
        images.add_thumbnails(exhibits.beside_the_failures(report), pictures)
        if images.room > MOST_ENLARGED * LARGE_BYTES:
            names = list(dict.fromkeys(one.image for one in exhibits.worth_enlarging(report)))
            sources = {large_path(name): pictures.full(name) for name in names[:MOST_ENLARGED]}
            images.add_large(sources, wider_than=THUMBNAIL_SIDE)
        images.add_thumbnails(exhibits.the_rest(report), pictures)
        images.add_thumbnails(report.judge.extra_rounds if report.judge else (), pictures)
        yield images.kept
        # After a run that broke off, these may be the only pictures of the next run's baseline.
        if report.provenance:
            images.remove_stale(also=map(original_path, report.artworks))
    finally:
        images.write_index()


class _Images:
    """Paths are relative to the report's folder."""

    def __init__(self, folder: Path, room: int) -> None:
        self.room = room
        self.kept: set[str] = set()
        self._folder = folder
        self._sizes: dict[str, int] = {}
        self._ours: set[str] = set()
        with suppress(FileNotFoundError), os.scandir(folder / IMAGES_FOLDER) as entries:
            self._sizes = {
                f"{IMAGES_FOLDER}/{entry.name}": entry.stat().st_size
                for entry in entries
                if entry.is_file()
            }
            listed = (folder / INDEX).read_text(encoding="utf-8", errors="replace").split()
            self._ours = self._sizes.keys() & listed

    def add_thumbnails(
        self, wanted: Iterable[Picture], pictures: Pictures, required: bool = False
    ) -> None:
        for picture in wanted:
            if self.room <= 0 and not required:
                return
            path = picture_path(picture.image)
            self._keep(path, None if self._sizes.get(path) else pictures.thumbnail(picture.image))

    def add_large(self, sources: dict[str, Path | None], wider_than: int = 0) -> None:
        def encoded(path: str) -> bytes | None:
            source = sources[path]
            return _large(source, wider_than) if source and not self._sizes.get(path) else None

        # Few threads, since a museum's scan can take a gigabyte to decode.
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for path, content in zip(sources, pool.map(encoded, sources), strict=True):
                self._keep(path, content)

    def _keep(self, path: str, content: bytes | None) -> None:
        if content:
            write_atomically(self._folder / path, content)
            self._sizes[path] = len(content)
        if self._sizes.get(path) and path not in self.kept:
            self.kept.add(path)
            self.room -= math.ceil(self._sizes[path] / _DISK_BLOCK) * _DISK_BLOCK

    def remove_stale(self, also: Iterable[str]) -> None:
        for path in (self._ours | (self._sizes.keys() & also)) - self.kept:
            (self._folder / path).unlink(missing_ok=True)
        self._ours.clear()

    def write_index(self) -> None:
        if listed := sorted(self._ours | self.kept):
            write_atomically(self._folder / INDEX, "\n".join(listed).encode())
        else:
            (self._folder / INDEX).unlink(missing_ok=True)


def _large(source: Path, wider_than: int) -> bytes | None:
    """None for a picture that has gone or is damaged: the verdict must still be written."""
    from arena_bench.collection.images import load_image
    from arena_bench.thumbnails import thumbnail

    try:
        image = load_image(source)
    except InputError:
        return None
    return thumbnail(image, LARGE_SIDE, LARGE_BYTES) if max(image.size) > wider_than else None
