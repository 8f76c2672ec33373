"""Reads the user's own prompts."""

from pathlib import Path


def read_prompts(path: Path) -> tuple[str, ...]:
    lines = (line.strip() for line in path.read_text("utf-8-sig").splitlines())
    return tuple(dict.fromkeys(filter(None, lines)))
