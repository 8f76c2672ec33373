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
from arena_bench.protocol.own_prompts.shots import OwnPrompts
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
_JSON = re.compile(r'\[?\s*\{\s*"[^"]*"\s*:')


def read_prompts(path: Path) -> OwnPrompts:
    """Each once, in the order of the file."""
    path = path.expanduser()
    read = _TABLES.get(path.suffix.lower())
    rows = _table(path, read) if read else _lines(path)
    prompts = dict.fromkeys(_checked(row) for row in rows if row.cells["prompt"])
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
            text = tidy(line)
            check_count(count, limits.MAX_PROMPTS, path)
            if not count and name_key(text) in ("prompt", "prompts"):
                continue
            if not count and (_JSON.match(text) or _is_header(line)):
                raise InputError(
                    f"{path} looks like a table, and each whole line would be taken for a prompt. "
                    "End its name with .csv or .jsonl."
                )
            yield Row(f"{path}, line {number}", {"prompt": text})


def _is_header(line: str) -> bool:
    return "prompt" in map(name_key, re.split("[,;|\t]", line))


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
