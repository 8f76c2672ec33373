"""Reads the works that a manifest lists, and accounts for every image beside it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from arena_bench import limits
from arena_bench.collection.folders import IMAGE_SUFFIXES, WORKBOOK_SUFFIXES, Listing
from arena_bench.collection.found_work import FoundWork
from arena_bench.collection.tables import (
    Columns,
    MissingColumnsError,
    Row,
    listed,
    read_csv,
    read_json_lines,
)
from arena_bench.collection.text_files import tidy
from arena_bench.errors import InputError, Problems
from arena_bench.protocol.works import name_key

MANIFEST = "collection.csv"
_USUAL_STEMS = ("collection", "metadata")
# Museums' tables have no image column. Their images are saved under one of these.
_IMAGE_CLUES = ("id", "accession", "url")
_SPLIT = re.compile(r"(?<![a-z])(train|val|valid|validation|test)(?![a-z])")
_MOST_TABLES_EXPLAINED = 5
# Best first. The later ones are those of the Met, the NGA, Tate, SemArt and Painter by Numbers.
_HEADERS = {
    "file": (
        *("file", "file name", "file path", "image file", "image path", "image", "path"),
        *("new filename", "image filename", "image name"),
    ),
    "title": ("title", "artwork title", "artwork"),
    "artist": (
        *("artist display name", "artist name", "artist", "painter", "creator"),
        *("author", "attribution", "attribution inverted"),
    ),
    "id": ("id", "object id"),
    "year": ("year", "object date", "date", "display date", "date text"),
}
# Read only to find the image of a row that names none.
_CLUE_HEADERS = {
    "accession": ("accession number", "accession num", "object number"),
    "url": ("image url", "thumbnail url"),
}
_REMEDY = (
    " If it has them under other names, say which is which with --arena-columns {column}=COLUMN."
)


class ManifestColumns:
    """Which column is which: by their usual names, or as the user says.

    A chosen column goes before the usual ones, which other collections of the run may have.
    """

    def __init__(self, chosen: Mapping[str, str] | None) -> None:
        self._chosen = {field.casefold(): column for field, column in (chosen or {}).items()}
        if unknown := [field for field in self._chosen if field not in _HEADERS]:
            raise InputError(
                f"`columns` names the field {unknown[0]!r}, but the fields are "
                f"{', '.join(_HEADERS)}. Write FIELD=COLUMN, as in artist=Maker."
            )
        taken = set(map(name_key, self._chosen.values()))
        headers = {
            field: [name for name in usual if name_key(name) not in taken]
            for field, usual in (_HEADERS | _CLUE_HEADERS).items()
        }
        for field, column in self._chosen.items():
            headers[field].insert(0, column)
        self.wanted = Columns(headers, required=("title", "artist"), remedy=_REMEDY)
        # The header of each manifest that has been read.
        self.seen: dict[Path, Sequence[str]] = {}

    def unused(self) -> list[str]:
        """A misspelt column would leave a usual one to be read in its place."""
        present = {name_key(cell) for header in self.seen.values() for cell in header}
        seen = "; ".join(f"{path} has {listed(header)}" for path, header in self.seen.items())
        return [
            f"`columns` gives the column {column!r} for the {field}, but no manifest has it"
            f"{f' ({seen})' if seen else ''}. Correct it or remove it."
            for field, column in self._chosen.items()
            if name_key(column) not in present
        ]


def find_manifests(listing: Listing, columns: ManifestColumns) -> list[Path]:
    """The folder's own manifests, else those of its subfolders (an imagefolder's splits)."""
    by_folder = defaultdict(list)
    for table in listing.tables:
        by_folder[table.parent].append(table)
    return _manifests_among(by_folder.pop(listing.folder, []), columns) or [
        found for tables in by_folder.values() for found in _manifests_among(tables, columns)
    ]


def _manifests_among(tables: Sequence[Path], columns: ManifestColumns) -> list[Path]:
    """One, or the splits of one, such as `semart_train.csv` and `semart_test.csv`."""
    texts = [table for table in tables if table.suffix.lower() not in WORKBOOK_SUFFIXES]
    candidates = (
        [table for table in texts if table.name.lower() == MANIFEST]
        or [table for table in texts if table.stem.lower() in _USUAL_STEMS]
        or [table for table in texts if _names_works(table, columns)]
        or [table for table in tables if table.stem.lower() in _USUAL_STEMS]
    )
    if len({_SPLIT.sub("*", table.name.lower()) for table in candidates}) > 1:
        raise InputError(
            f"{candidates[0].parent} has several manifests: "
            f"{', '.join(table.name for table in candidates)}. Give the path of the one to use."
        )
    return candidates


def _names_works(table: Path, columns: ManifestColumns) -> bool:
    """A table that has the columns but is faulty still counts, so that its fault is reported."""
    try:
        _read_rows(table, columns)
    except InputError as error:
        return not isinstance(error, MissingColumnsError)
    return True


def why_not_manifests(tables: Sequence[Path], columns: ManifestColumns) -> list[str]:
    problems = Problems()
    for table in tables[:_MOST_TABLES_EXPLAINED]:
        with problems.gather():
            _read_rows(table, columns)
    return problems.found


def _read_rows(manifest: Path, columns: ManifestColumns) -> list[Row]:
    if manifest.suffix.lower() in WORKBOOK_SUFFIXES:
        raise InputError(f"{manifest} cannot be read as it is. Save it as {MANIFEST}, in UTF-8.")
    if manifest.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{manifest} is one image. Give its folder, or the folder's manifest.")
    read = read_json_lines if manifest.suffix.lower() == ".jsonl" else read_csv
    return read(manifest, columns.wanted, limits.MAX_WORKS)


def read_manifests(
    manifests: Sequence[Path], listing: Listing, columns: ManifestColumns, problems: Problems
) -> list[FoundWork]:
    """Images that no manifest lists go to `problems`; a manifest that cannot be read raises."""
    finder = _ImageFinder(listing.images)
    works = []
    for manifest in manifests:
        rows = _read_rows(manifest, columns)
        if not rows:
            raise InputError(f"{manifest} lists no works. Add a row for each image.")
        header = columns.seen[manifest] = rows[0].header
        if not any(row.cells.keys() & {"file", *_IMAGE_CLUES} for row in rows):
            raise InputError(
                f"{manifest} has no file column (found {listed(header)}). Add one that names each "
                f"work's image.{_REMEDY.format(column='file')}"
            )
        artists = {row.cells["artist"] for row in rows if not row.cells["artist"][:1].isdigit()}
        works += [_work_in(row, manifest.parent, finder, artists) for row in rows]
    in_a_row = {work.path for work in works}
    problems.add(
        *(
            f"{image} is not in {' or '.join(sorted({path.name for path in manifests}))}, "
            "and would go untested. Add a row for it, or move it out of the folder."
            for image in listing.images
            if image not in in_a_row
        )
    )
    return works


class _ImageFinder:
    """Finds the image that a cell means, as the Windows or macOS machine that wrote it would."""

    def __init__(self, images: Sequence[Path]) -> None:
        self._by_path = defaultdict(list)
        self._by_name = defaultdict(list)
        for image in images:
            self._by_path[tidy(str(image)).casefold()].append(image)
            for name in (image.name, image.stem):
                self._by_name[tidy(name).casefold()].append(image)

    def matches(self, cell: str, folder: Path) -> list[Path]:
        path = Path(os.path.normpath(folder / cell.replace("\\", "/")))
        if alike := self._by_path.get(tidy(str(path)).casefold()):
            return [path] if path in alike else alike
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
            return [path]
        named = self._by_name.get(cell.casefold(), [])
        return [image for image in named if image.is_relative_to(folder)]


def _saved_name(cells: Mapping[str, str], folder: Path, finder: _ImageFinder) -> str:
    """The first of a row's clues that names an image, else its first."""
    names = [
        unquote(cells[clue].partition("?")[0].rpartition("/")[2]) if clue == "url" else cells[clue]
        for clue in _IMAGE_CLUES
        if clue in cells
    ]
    found = (name for name in names if name and finder.matches(name, folder))
    return next(found, names[0] if names else "")


def _work_in(row: Row, folder: Path, finder: _ImageFinder, artists: Collection[str]) -> FoundWork:
    cells = row.cells
    file = cells["file"] if "file" in cells else _saved_name(cells, folder, finder)
    matches = finder.matches(file, folder) if file else []
    flaw = None
    if not file:
        flaw = "no file is named. Fill it in, or remove the row."
    elif not matches:
        flaw = f"there is no image {file!r} in {folder}. Correct the name, or remove the row."
    elif len(matches) > 1:
        flaw = f"{file!r} could be {matches[0]} or {matches[1]}. Give its exact path."
    elif (year := cells.get("year")) and year != cells["artist"] and year in artists:
        flaw = f"the year is {year!r}, so cells have shifted. Quote a title that has a comma."
    path = matches[0] if matches else folder / file
    return FoundWork(
        where=row.where,
        id=cells.get("id") or tidy(path.stem),
        path=path,
        title=cells["title"],
        artist=cells["artist"],
        # A data frame with gaps in the column writes 1955 as 1955.0.
        year=re.sub(r"^(\d+)[.,]0+$", r"\1", cells.get("year", "")) or None,
        flaw=flaw,
    )
