"""Which of a manifest's columns is which: by their usual names, or as the user says."""

from collections.abc import Mapping
from pathlib import Path

from arena_bench.collection.tables import Columns, header_of, listed
from arena_bench.errors import InputError
from arena_bench.protocol.works import name_key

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
    """A chosen column goes before the usual ones, which other collections of the run may have."""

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
        self._headers: dict[Path, list[str]] = {}

    def note_header(self, manifest: Path) -> list[str]:
        self._headers[manifest] = header_of(manifest, self.wanted)
        return self._headers[manifest]

    def unused(self) -> list[str]:
        """A misspelt column would leave a usual one to be read in its place."""
        present = {name_key(cell) for header in self._headers.values() for cell in header}
        seen = "; ".join(f"{path} has {listed(header)}" for path, header in self._headers.items())
        return [
            f"`columns` gives the column {column!r} for the {field}, but no manifest has it"
            f"{f' ({seen})' if seen else ''}. Correct it or remove it."
            for field, column in self._chosen.items()
            if name_key(column) not in present
        ]
