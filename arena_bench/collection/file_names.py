"""Reads titles and artists from file names, for folders that have no manifest."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from arena_bench.collection.entries import Entry, is_garbled
from arena_bench.collection.folders import Listing
from arena_bench.collection.manifests import MANIFEST
from arena_bench.collection.text_files import tidy
from arena_bench.errors import InputError
from arena_bench.protocol.works import name_key, slug

_ADD_MANIFEST = f"add a {MANIFEST} with the columns file, title and artist"
_STYLE_FOLDER = re.compile(
    r".*(ism|renaissance|painting)|artnouveau(modern)?|baroque|popart|rococo|ukiyoe"
)
_COPY_NUMBER = r"(-\d{1,3})?( ?\(\d+\))?"
_DATED = re.compile(rf"(?P<title>.+)-(?P<year>1\d{{3}}|20[0-2]\d){_COPY_NUMBER}")
_ROMAN_NUMERAL = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")
_MINOR_WORDS = {
    *("a", "an", "and", "at", "by", "for", "from", "in", "of", "off", "on", "the", "to", "with"),
    *("da", "de", "del", "della", "der", "di", "du", "la", "le", "van", "von", "y"),
}


def read_file_names(listing: Listing, layout: str) -> list[Entry]:
    folder, images = listing.folder, listing.images
    if not images:
        raise InputError(f"{folder} holds no images. Give a folder of JPEG, PNG, WebP or TIFF.")
    stems = [tidy(image.stem) for image in images]
    if not any(map(_has_two_names, stems)):
        raise InputError(
            f"{folder} has no titles: it has no manifest, and file names such as "
            f"{images[0].name!r} do not hold a title and an artist. Prompts need both, so "
            f"{_ADD_MANIFEST}."
        )
    from_wikiart = _is_wikiart_dump(images, stems)
    if layout == "auto" and not from_wikiart:
        raise InputError(_ambiguity(folder, next(filter(_has_two_names, stems))))
    known = set(stems)
    entries = [_entry(image, layout, known) for image in images]
    if (layout == "artwork_artist" and from_wikiart) or _titles_repeat_like_artists(entries):
        raise InputError(
            f"The layout {layout} seems to swap titles and artists in {folder}: it reads "
            f"{entries[0].title!r} by {entries[0].artist!r}. "
            f"Use the other layout, or {_ADD_MANIFEST}."
        )
    return entries


def _titles_repeat_like_artists(entries: Sequence[Entry]) -> bool:
    titles, artists = {entry.title for entry in entries}, {entry.artist for entry in entries}
    return 1 < len(titles) <= len(artists) / 2


def _has_two_names(stem: str) -> bool:
    """False for `scan12`, `IMG_0042` and `Claude_Monet_12`."""
    first, _, last = stem.rpartition("_")
    return all(any(map(str.isalpha, part)) for part in (first, last))


def _is_wikiart_dump(images: Sequence[Path], stems: Sequence[str]) -> bool:
    """Style folders of slugs whose first half repeats, as artists do. Less is not proof."""
    firsts, _, seconds = zip(*(stem.partition("_") for stem in stems), strict=True)
    styles = {image.parent for image in images}
    return (
        all(_STYLE_FOLDER.fullmatch(name_key(style.name)) for style in styles)
        and all(first == first.lower() and " " not in first for first in firsts)
        and len(set(firsts)) < len(set(seconds))
    )


def _ambiguity(folder: Path, stem: str) -> str:
    start = f"{folder} has no manifest, and its file names are ambiguous:"
    if stem.count("_") > 1:
        return f"{start} {stem!r} has no sure split into title and artist. Please {_ADD_MANIFEST}."
    first, second = stem.split("_")
    return (
        f"{start} the artist of {stem!r} could be {first!r} or {second!r}. Set `layout` to "
        f"wikiart (artist first) or artwork_artist (title first), or {_ADD_MANIFEST}."
    )


def _entry(image: Path, layout: str, stems: Collection[str]) -> Entry:
    stem = tidy(image.stem)
    first, _, second = stem.partition("_")
    artist_first = layout != "artwork_artist"
    flaw = None
    if is_garbled(unicodedata.normalize("NFC", image.stem)):
        flaw = "the name is garbled, as by a wrong text encoding. Rename the file."
    elif not first or not second or "_" in second:
        flaw = (
            "the name needs exactly one `_`, between title and artist, to have a sure split. "
            f"Rename the file, or {_ADD_MANIFEST}."
        )
    elif second.isdigit() and (first != first.lower() or second.startswith("0")):
        flaw = f"the name has a serial number and no title. Rename the file, or {_ADD_MANIFEST}."
    if artist_first:
        artist, (title, year) = first, _without_suffixes(first, second, stems)
    else:
        # With several underscores, no part of the name is known to be the artist.
        artist, title, year = "" if "_" in second else second, first, None
    if " " not in first + title:
        title, artist = _words(title), _words(artist)
    return Entry(
        where=str(image),
        # The same work gets the same id, and so the same seeds, under either order of names.
        id=stem if artist_first else f"{slug(artist)}_{slug(title)}",
        path=image,
        title=tidy(title),
        artist=tidy(artist),
        year=year,
        flaw=flaw,
    )


def _without_suffixes(artist: str, text: str, stems: Collection[str]) -> tuple[str, str | None]:
    """The title and year in `title[-year][-n or (n)]`."""
    if dated := _DATED.fullmatch(text):
        return dated["title"], dated["year"]
    title = re.sub(r"(?<=.) ?\(\d+\)$", "", text)
    # `-8` is part of `composition-8`, unless it tells this work from a plain `composition`.
    unnumbered = re.sub(r"-\d{1,3}$", "", title)
    return (unnumbered if f"{artist}_{unnumbered}" in stems else title), None


def _words(text: str) -> str:
    """`the-artist-s-garden` as `The Artist's Garden`. Capitals that the name has are kept."""
    words = re.sub(r"(?<=\w\w)-s(?=-|$)", "'s", text).replace("-", " ").split()
    if text == text.lower():
        words = [_capitalised(word, position == 0) for position, word in enumerate(words)]
    return " ".join(words)


def _capitalised(word: str, is_first: bool) -> str:
    if _ROMAN_NUMERAL.fullmatch(word):
        return word.upper()
    return word if word in _MINOR_WORDS and not is_first else word.capitalize()
