"""Reads tables by column name: CSV as spreadsheets save it, and JSON Lines."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from arena_bench.collection.text_files import open_text, parse_json, tidy
from arena_bench.errors import InputError, Problems
from arena_bench.protocol.works import name_key

_DELIMITERS = ",;\t|"
# A lone column does not show its delimiter, so its commas may be unquoted. No text has this one.
_NO_DELIMITER = "\x1f"
_HEADER_WITHIN_ROWS = 30
_MOST_COLUMNS_SHOWN = 60
_header_key = lru_cache(maxsize=1024)(name_key)


class MissingColumnsError(InputError):
    """The file is not the kind of table that was asked for."""


@dataclass(frozen=True)
class Columns:
    """The wanted columns. Headers match whatever their case, spacing and punctuation."""

    # Each column's accepted headers, best first.
    headers: Mapping[str, Sequence[str]]
    required: Sequence[str]
    # A sentence on what else to do about a missing column, with `{column}` for its name.
    remedy: str = ""

    def locate(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column that is there, the positions of its best header."""
        keys = [_header_key(cell) for cell in header]
        found = {}
        for column, accepted in self.headers.items():
            if best := next((key for key in map(_header_key, accepted) if key in keys), None):
                found[column] = [position for position, key in enumerate(keys) if key == best]
        return found

    def positions(self, header: Sequence[str], where: str) -> dict[str, int]:
        found = self.locate(header)
        if missing := [column for column in self.required if column not in found]:
            raise MissingColumnsError(
                f"{where} has no {' or '.join(missing)} column (found {listed(header)}). "
                f"It needs the columns {', '.join(self.required)}."
                + self.remedy.format(column=missing[0])
            )
        if repeated := [column for column, places in found.items() if len(places) > 1]:
            raise InputError(f"{where} has more than one {repeated[0]} column. Keep one.")
        return {column: places[0] for column, places in found.items()}


def listed(header: Sequence[str]) -> str:
    more = len(header) - _MOST_COLUMNS_SHOWN
    shown = ", ".join(repr(cell[:40]) for cell in header[:_MOST_COLUMNS_SHOWN]) or "nothing"
    return shown + (f" and {more} more" if more > 0 else "")


class Row(NamedTuple):
    # The file and line, for messages.
    where: str
    # Tidied text, for the wanted columns that the table has.
    cells: dict[str, str]
    # The names of all its columns, as written.
    header: Sequence[str] = ()


def read_csv(path: Path, columns: Columns, most_rows: int) -> list[Row]:
    """The rows below the header. Empty rows, and title rows above the header, are passed over."""
    with open_text(path) as file:
        delimiter, header_line, header = _find_header(file, path, columns)
        positions = columns.positions(header, str(path))
        if len(header) == 1:
            delimiter = _NO_DELIMITER
        named = max(position for position, cell in enumerate(header, 1) if cell)
        rows: list[Row] = []
        overlong: list[tuple[str, int, bool]] = []
        for line, cells in _records(file, path, delimiter, after=header_line):
            if cells == header:
                continue
            check_count(len(rows), most_rows, path)
            where = f"{path}, line {line}"
            if (spills := any(cells[named:])) or len(cells) > len(header):
                overlong.append((where, len(cells), spills))
            found = {name: cells[at] if at < len(cells) else "" for name, at in positions.items()}
            rows.append(Row(where, found, header))
    # An unquoted delimiter shifts the later cells, even if only an empty one is pushed out.
    # A delimiter that ends every row shifts nothing.
    widths = Counter(width for _, width, _ in overlong)
    if shifted := [
        where for where, width, spills in overlong if spills or widths[width] < len(rows)
    ]:
        raise InputError(
            *(
                f"{where} has more cells than the header has names. Put double quotes around "
                f"any cell that contains {delimiter!r}, or name the extra column."
                for where in shifted
            )
        )
    return rows


def _find_header(file: TextIO, path: Path, columns: Columns) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the early row that names the most wanted columns."""
    candidates: list[tuple[str, int, list[str]]] = []
    for delimiter in _DELIMITERS:
        file.seek(0)
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in islice(filter(any, reader), _HEADER_WITHIN_ROWS):
                candidates.append((delimiter, reader.line_num, [tidy(cell) for cell in cells]))
        except csv.Error:
            continue  # With the wrong delimiter, a quote can open a cell that never ends.
    if not candidates:
        raise MissingColumnsError(f"{path} is empty, or is not a CSV file.")

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, bool, int, int]:
        _, line, cells = candidate
        # With no known column to go by, the first row of several cells is the one to show.
        known = len(columns.locate(cells))
        return known, not known and sum(map(bool, cells)) > 1, -line, len(cells)

    return max(candidates, key=merit)


def _records(
    file: TextIO, path: Path, delimiter: str, after: int
) -> Iterator[tuple[int, list[str]]]:
    file.seek(0)
    lines = islice(file, after, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = after + 1
    try:
        for raw in reader:
            if any(cells := [tidy(cell) for cell in raw]):
                yield line, cells
            line = after + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line} is not valid CSV ({error}). A quoted cell must end with a "
            "quote just before the next delimiter, and quotes inside it are doubled."
        ) from error


def read_json_lines(path: Path, columns: Columns, most_rows: int) -> list[Row]:
    """One object a line. Numbers are kept as written, and null is an empty cell."""
    problems = Problems()
    rows: list[Row] = []
    with open_text(path) as file:
        for line, text in enumerate(file, 1):
            if text := text.lstrip("\ufeff").strip():
                if text.startswith("["):
                    raise InputError(f"{path} holds a JSON list. Write one {{...}} on each line.")
                check_count(len(rows) + len(problems.found), most_rows, path)
                # The first row stands for a header: if it is wrong, so is the kind of table.
                with problems.gather() if rows else nullcontext():
                    rows.append(_json_row(text, f"{path}, line {line}", columns))
    problems.raise_any()
    return rows


def _json_row(text: str, where: str, columns: Columns) -> Row:
    record = parse_json(text, where, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    if not isinstance(record, dict):
        raise InputError(f"{where} is not a JSON object. Write one {{...}} on each line.")
    values = list(record.values())
    cells = {}
    for column, position in columns.positions(list(record), where).items():
        if not isinstance(value := values[position], str | None):
            raise InputError(f"{where}: the {column} must be one piece of text.")
        cells[column] = tidy(value or "")
    return Row(where, cells, list(record))


def check_count(count: int, most_rows: int, path: Path) -> None:
    if count >= most_rows:
        raise InputError(f"{path} is over the limit of {most_rows:,} rows. Use a part of it.")
