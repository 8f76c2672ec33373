"""The default collection, whose pictures are downloaded or read from the user's copy."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

from arena_bench import files, limits
from arena_bench.collection.folders import list_folder
from arena_bench.collection.found_work import FoundWork
from arena_bench.collection.manifests import MANIFEST
from arena_bench.collection.tables import Columns, read_csv
from arena_bench.errors import InputError
from arena_bench.protocol.works import name_key

_COMMONS = "https://commons.wikimedia.org/wiki/Special:FilePath"
# One of the few widths that Commons serves, and above the size that any metric reads.
_WIDTH = 1280
_FACTS = ("file", "title", "artist", "year", "commons_file")


def read_masterpieces(facts_folder: Path, local_folder: Path | None) -> list[FoundWork]:
    columns = Columns({fact: (fact,) for fact in _FACTS}, required=_FACTS)
    base_url = (os.environ.get("ARENA_COMMONS_URL") or _COMMONS).rstrip("/")
    works = [
        FoundWork(
            where="masterpieces",
            id=Path(cells["file"]).stem,
            path=files.cache_folder() / "masterpieces" / cells["commons_file"],
            title=cells["title"],
            artist=cells["artist"],
            year=cells["year"],
            url=f"{base_url}/{quote(cells['commons_file'])}?width={_WIDTH}",
        )
        for _, cells, _ in read_csv(facts_folder / MANIFEST, columns, limits.MAX_WORKS)
    ]
    return works if local_folder is None else _from_folder(works, local_folder.expanduser())


def _from_folder(works: list[FoundWork], folder: Path) -> list[FoundWork]:
    if not folder.is_dir():
        raise InputError(f"`masterpieces_folder` is {folder}, which is not a folder.")
    images = {_saved_name(image): image for image in list_folder(folder.absolute()).images}
    local = []
    for work in works:
        if image := images.get(name_key(work.id)) or images.get(_saved_name(work.path)):
            local.append(replace(work, path=image, url=None))
        else:
            flaw = (
                f"{folder} has no picture of {work.title!r}. "
                f"Save it there as {work.id}.jpg or {work.path.name}."
            )
            local.append(replace(work, flaw=flaw))
    return local


def _saved_name(image: Path) -> str:
    """Equal for the names under which browsers and download tools save one Commons file."""
    return name_key(re.sub(r"^\d+px-", "", unquote(image.stem)))
