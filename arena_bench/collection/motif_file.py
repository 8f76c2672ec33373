"""Reads `motifs.json`: `{id: [sentence, ...]}`."""

import re
from collections.abc import Container
from pathlib import Path

from arena_bench.collection.text_files import open_text, parse_json, tidy
from arena_bench.errors import InputError, Problems

MOTIF_FILE = "motifs.json"
_NOT_TEXT = re.compile("[\x00-\x1f\ud800-\udfff]")


def read_motifs(path: Path) -> dict[str, tuple[str, ...]]:
    """Each id's sentences, tidied and in the file's order. What they say is not checked."""
    with open_text(path) as file:
        content = parse_json(file.read(), str(path))
    if not isinstance(content, dict):
        raise InputError(f'{path} must be one JSON object, as in {{"id": ["A sentence."]}}.')
    problems = Problems()
    motifs = {}
    for work_id, pool in content.items():
        with problems.gather():
            motifs[work_id] = _sentences(pool, f"{path}: the motifs of {work_id!r}")
    problems.raise_any()
    return motifs


def key_of(work_id: str, image: Path, keys: Container[str], ids: Container[str]) -> str:
    """A person may file a work's motifs under its image's stem, unless that is another's id."""
    stem = tidy(image.stem)
    return work_id if work_id in keys or stem in ids else stem


def _sentences(pool: object, whose: str) -> tuple[str, ...]:
    if not isinstance(pool, list) or not all(isinstance(motif, str) for motif in pool):
        raise InputError(f'{whose} must be a list of sentences, as in ["A boat at dawn."].')
    sentences = tuple(map(tidy, pool))
    if not all(sentences):
        raise InputError(f"{whose} include an empty one. Remove it.")
    if any(map(_NOT_TEXT.search, sentences)):
        raise InputError(f"{whose} include a control code or half a character. Retype it.")
    return sentences
