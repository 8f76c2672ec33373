"""Reads the user's own prompts: text with one a line, CSV or JSON Lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from arena_bench import limits
from arena_bench.collection.asking import Asking
from arena_bench.collection.tables import (
    Columns,
    MissingColumnsError,
    Row,
    check_count,
    read_csv,
    read_json_lines,
)
from arena_bench.collection.text_files import open_text, tidy
from arena_bench.errors import InputError
from arena_bench.protocol.own_prompts.prompt_list import OwnPrompts
from arena_bench.protocol.works import name_key

_HEADERS = ("prompt", "prompts", "prompt text", "positive prompt", "caption", "text")
_REMEDY = " Name the column that holds them `prompt`, or save them one a line in a .txt file."
_TableReader = Callable[[Path, Columns, int], list[Row]]
_TABLES: dict[str, _TableReader] = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json_lines,
}
# Control characters, and the halves of a character that JSON can spell.
_NOT_TEXT = re.compile("[\x00-\x08\ud800-\udfff]")
# An empty cell, or the fence around a list that was copied from a chat.
_NO_PROMPT = re.compile(r"(```\w*)?")
_WORDS_A_HEADER = 2
_JSON = re.compile(r'\[?\s*\{\s*"[^"]*"\s*:')


def read_prompts(path: Path) -> OwnPrompts:
    """Each once, in the order of the file."""
    path = path.expanduser()
    read = _TABLES.get(path.suffix.lower())
    found = _table(path, read) if read else _lines(path)
    rows = [row for row in found if not _NO_PROMPT.fullmatch(row.cells["prompt"])]
    if rows and name_key(rows[0].cells["prompt"]) in ("prompt", "prompts"):
        del rows[0]
    if rows and read is not read_json_lines and _is_of_a_table(rows[0].cells["prompt"]):
        raise InputError(
            f"{rows[0].where} looks like a table's first row, and each whole line would be taken "
            "for a prompt. Start the file with that row, and end its name with .csv or .jsonl."
        )
    prompts = dict.fromkeys(map(_checked, rows))
    if not prompts:
        raise InputError(f"{path} holds no prompts. Write one on each line.")
    return OwnPrompts.of(prompts, Asking)


def _table(path: Path, read: _TableReader) -> list[Row]:
    def under(header: str) -> list[Row]:
        return read(path, Columns({"prompt": [header]}, ["prompt"], _REMEDY), limits.MAX_PROMPTS)

    # One header at a time, or the prompt "a logo; text" could be taken for the row of headers.
    for header in _HEADERS:
        with suppress(MissingColumnsError):
            return under(header)
    return under(_HEADERS[0])  # To raise its error.


def _lines(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        filled = ((number, line) for number, line in enumerate(file, 1) if tidy(line))
        for count, (number, line) in enumerate(filled):
            check_count(count, limits.MAX_PROMPTS, path)
            # A tab would be tidied away, and with it the sign of a table.
            is_header = not count and _is_of_a_table(line)
            yield Row(f"{path}, line {number}", {"prompt": line if is_header else tidy(line)})


def _is_of_a_table(line: str) -> bool:
    cells = re.split("[,;|\t]", line)
    are_names = len(cells) > 1 and all(len(cell.split()) <= _WORDS_A_HEADER for cell in cells)
    has_ours = not set(map(name_key, _HEADERS)).isdisjoint(map(name_key, cells))
    return (are_names and has_ours) or bool(_JSON.match(line))


def _checked(row: Row) -> str:
    prompt = row.cells["prompt"]
    if _NOT_TEXT.search(prompt):
        raise InputError(f"{row.where} has characters that are not text. Save the file as UTF-8.")
    if len(prompt) > limits.MAX_PROMPT_CHARACTERS:
        raise InputError(
            f"{row.where} is over the limit of {limits.MAX_PROMPT_CHARACTERS:,} characters. "
            "Put each prompt on a line of its own."
        )
    return prompt
