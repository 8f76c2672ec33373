"""A work as a reader found it, and the flaws that keep it from being an artwork."""

import re
from dataclasses import dataclass
from pathlib import Path

from arena_bench.protocol.artists import alias_option

_LONGEST_ID = 255
# What ftfy does not look for: control codes, and the marks that a decoder or a spreadsheet leaves
# in place of a letter, such as the `?` of Windows and the `√` of a Mac.
_LOST_LETTERS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]|^\?[? ]+$|[A-Za-z]\?+[a-zà-ÿ]|[a-z]√[^\w\s(]"
)
_PLACEHOLDER = re.compile(r"#(N/A|[A-Z/0]+[!?])|nan|NaN|NULL|null|N/A|n/a|-")
_IS_GARBLED = "is garbled, by a wrong text encoding or a control code, and would garble the prompts"
_NO_TITLE = re.compile(
    r"(?i)(untitled|unnamed|unknown|unidentified|(no|without|unknown) ?(title|name)"
    r"|(title )?not ?(detected|identified|known|titled)|(title|name) unknown"
    r"|sans titre|ohne titel|senza titolo|s(in|em) t[ií]tulo|zonder titel|без названия|無題|无题)"
    # A serial number or a year.
    r"( ?\d++| (no|nr|number|c|ca|circa|[ivx]+)\b)*"
)
_CODE = re.compile(r"[\d.]+|[0-9a-f]{24,}")


@dataclass(frozen=True, kw_only=True)
class FoundWork:
    """Flaws count only once it is selected, so a filter can use the good part of a large dump."""

    # The manifest's line or the file's path, for messages.
    where: str
    id: str
    path: Path
    # As written, so it may be a placeholder: see `is_untitled`.
    title: str = ""
    artist: str = ""
    # True if tidying has hidden it, as it hides the soft hyphen in WikiArt's Joaquín Sorolla.
    artist_was_garbled: bool = False
    # Which of the run's collections holds it.
    source: str = ""
    protected: bool = True
    from_file_name: bool = False
    year: str | None = None
    url: str | None = None
    motifs: tuple[str, ...] = ()
    # What its reader could not make sense of, with the remedy.
    flaw: str | None = None

    @property
    def artist_is_known(self) -> bool:
        return not (_is_blank(self.artist) or _CODE.fullmatch(self.artist))

    @property
    def artist_is_garbled(self) -> bool:
        return self.artist_was_garbled or any(map(is_garbled, (self.artist, self.artist.lower())))

    def problems(self) -> list[str]:
        flaws = [self.flaw] if self.flaw else self._flaws_of_names()
        return [f"{self.where}: {flaw}" for flaw in flaws]

    def _flaws_of_names(self) -> list[str]:
        flaws = []
        if _is_blank(self.title):
            flaws.append("the title is missing. Fill it in, or write Untitled if it has none.")
        elif is_garbled(self.title):
            flaws.append(f"the title {self.title!r} {_IS_GARBLED}. Retype it.")
        if _is_blank(self.artist):
            flaws.append("the artist is missing. Prompts need it, so fill it in.")
        elif fault := self._fault_of_artist():
            flaws.append(
                f"the artist {self.artist!r} {fault}. Correct it, or give the name that prompts "
                f"should use with {alias_option(self.artist, 'NAME')}."
            )
        if not flaws and not (0 < len(self.id) <= _LONGEST_ID and _prints(self.id)):
            flaws.append(
                f"the id {self.id[:60]!r} must be 1 to {_LONGEST_ID} printable characters. "
                "Give another in an `id` column."
            )
        return flaws

    def _fault_of_artist(self) -> str | None:
        if self.artist_is_garbled:
            return _IS_GARBLED
        if _CODE.fullmatch(self.artist):
            return "is a code"
        return "is a list" if "|" in self.artist else None


def is_untitled(title: str) -> bool:
    """True for "Untitled 12" and "[title not known]", but not for "Untitled (Blue Field)"."""
    return bool(_NO_TITLE.fullmatch(re.sub(r"[\W_]+", " ", title).strip()))


def is_garbled(text: str) -> bool:
    if _LOST_LETTERS.search(text):
        return True
    if text.isascii():
        return False
    from ftfy.badness import is_bad

    # ftfy knows mojibake by its capitals, which a slug such as WikiArt's `bã¶cklin` has lost.
    return is_bad(text) or (text.islower() and is_bad(text.upper()))


def _is_blank(text: str) -> bool:
    return not text or bool(_PLACEHOLDER.fullmatch(text))


def _prints(text: str) -> bool:
    return text.replace("\u200c", "").replace("\u200d", "").isprintable()
