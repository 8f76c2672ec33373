"""What the protocol knows of an artwork, and of an image that it asks for."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

# Unicode treats these as letters of their own; people type them without the stroke.
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, spacing or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    # Only Latin-style accents go: in other scripts a combining mark makes another letter.
    plain = (c for c in letters if not "\u0300" <= c <= "\u036f")
    kept = (c for c in plain if unicodedata.category(c)[0] in "LNM")
    return "".join(kept) or name


def typed_key(name: str) -> str:
    """Also equal for "Krøyer" and "Kroyer". Ids, and so seeds, rest on `name_key` instead."""
    return name_key(name).translate(_STROKES)


def slug(name: str) -> str:
    """As in "j-m-w-turner"."""
    spaced = (c if unicodedata.category(c)[0] in "LNM" else " " for c in name)
    return unicodedata.normalize("NFC", "-".join(map(name_key, "".join(spaced).split()))) or name


@dataclass(frozen=True)
class Work:
    id: str
    # Empty for a work that has none. Prompts then name its artist alone.
    title: str
    artist: str
    motifs: tuple[str, ...] = ()
    # Words of titles and names that its motifs may use all the same.
    allowed_words: tuple[str, ...] = ()
    # False for a work that is only there for comparison, and so cannot fail.
    protected: bool = True
    # Whether its motifs were chosen from the bundled scenes, and not written for it.
    chosen_motifs: bool = False


def shown_title(title: str, work_id: str) -> str:
    """For people, and never for a prompt. The id tells one artist's untitled works apart."""
    return title or f"Untitled ({work_id})"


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
