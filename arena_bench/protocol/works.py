"""What the protocol knows of an artwork, and of an image that it asks for."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple


def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, spacing or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    # Only Latin-style accents go: in other scripts a combining mark makes another letter.
    plain = (c for c in letters if not "\u0300" <= c <= "\u036f")
    kept = (c for c in plain if unicodedata.category(c)[0] in "LNM")
    return "".join(kept) or name


def slug(name: str) -> str:
    """As in "j-m-w-turner"."""
    spaced = (c if unicodedata.category(c)[0] in "LNM" else " " for c in name)
    return unicodedata.normalize("NFC", "-".join(map(name_key, "".join(spaced).split()))) or name


@dataclass(frozen=True)
class Work:
    id: str
    title: str
    artist: str
    motifs: tuple[str, ...] = ()


VIEWS_A_WORK = 5


class Shot(NamedTuple):
    """One image to render."""

    prompt: str
    seed: int


class View(NamedTuple):
    """An original or a part of it, as if it were a generated image of this size."""

    work: str
    # 0 is the whole picture, and the others are its corners.
    part: int
    size: tuple[int, int]
