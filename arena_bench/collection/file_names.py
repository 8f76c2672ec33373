"""Reads titles and artists from the names of files and folders, where there is no manifest."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from arena_bench.collection.folders import Listing
from arena_bench.collection.found_work import FoundWork, is_garbled, is_untitled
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
# What WikiArt's slugs leave of a title in another script.
_LOST_TITLE = re.compile(r"(-\d*)*(\(\d+\))?")
_ROMAN_NUMERAL = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")
_MINOR_WORDS = {
    *("a", "an", "and", "at", "by", "for", "from", "in", "of", "off", "on", "the", "to", "with"),
    *("da", "de", "del", "della", "der", "di", "du", "la", "le", "van", "von", "y"),
}
# What people call a folder of pictures, which would pass for a name that no model knows.
_NOBODY = re.compile(
    r"(.*-)?(art(ist|work)?|data(set)?|download|drawing|gallery|holder|image|img|original|painting"
    r"|photo|pic(ture)?|portfolio|scan|test|train|val|work)s?"
)


class NoTitlesError(InputError):
    """The file names are not known to hold titles and artists."""


def read_file_names(listing: Listing, layout: str) -> list[FoundWork]:
    folder, images = listing.folder, listing.images
    if not images:
        raise InputError(f"{folder} holds no images. Give a folder of JPEG, PNG, WebP or TIFF.")
    stems = [tidy(image.stem) for image in images]
    if not any(map(_has_two_names, stems)):
        raise NoTitlesError(
            f"{folder} has no titles: file names such as "
            f"{images[0].name!r} do not hold a title and an artist. Prompts need both, so "
            f"{_ADD_MANIFEST}."
        )
    from_wikiart = _is_wikiart_dump(images, stems)
    if layout == "auto" and not from_wikiart:
        raise NoTitlesError(_ambiguity(folder, next(filter(_has_two_names, stems))))
    if layout == "artwork_artist" and from_wikiart:
        raise InputError(
            f"{folder} is a WikiArt dump, whose names have the artist first, so the layout "
            "artwork_artist would swap titles and artists. Remove `layout`."
        )
    known = set(stems)
    # WikiArt has a few titles with a `_`. They split surely after a name that is an artist's.
    artists = {stem.partition("_")[0] for stem in stems if from_wikiart or stem.count("_") == 1}
    return [_named_by_file(image, layout, known, artists) for image in images]


def _has_two_names(stem: str) -> bool:
    """False for `scan12`, `IMG_0042` and `Claude_Monet_12`."""
    first, _, last = stem.rpartition("_")
    both_have_letters = all(any(map(str.isalpha, part)) for part in (first, last))
    return both_have_letters or is_untitled(stem.partition("_")[2])


def _is_wikiart_dump(images: Sequence[Path], stems: Sequence[str]) -> bool:
    """Style folders of slugs whose first half repeats, as artists do. Less is not proof."""
    firsts, _, seconds = zip(*(stem.partition("_") for stem in stems), strict=True)
    styles = {image.parent for image in images}
    slugs = sum(first == first.lower() and " " not in first for first in firsts)
    return (
        all(_STYLE_FOLDER.fullmatch(name_key(style.name)) for style in styles)
        # A garbled name may have capitals and spaces, and a dump may have a stray file.
        and slugs > len(firsts) / 2
        and len(set(firsts)) < len(set(seconds))
    )


def _ambiguity(folder: Path, stem: str) -> str:
    start = f"The file names in {folder} are ambiguous:"
    if stem.count("_") > 1:
        return f"{start} {stem!r} has no sure split into title and artist. Please {_ADD_MANIFEST}."
    first, second = stem.split("_")
    return (
        f"{start} the artist of {stem!r} could be {first!r} or {second!r}. Set `layout` to "
        f"wikiart if it is {first!r}, or to artwork_artist if it is {second!r}, or {_ADD_MANIFEST}."
    )


def _named_by_file(
    image: Path, layout: str, stems: Collection[str], artists: Collection[str]
) -> FoundWork:
    stem = tidy(image.stem)
    first, _, second = stem.partition("_")
    # Before tidying, which removes some of the signs.
    garbled = [is_garbled(half) for half in unicodedata.normalize("NFC", image.stem).partition("_")]
    artist_first = layout != "artwork_artist"
    if artist_first:
        splits = "_" not in second or is_untitled(second) or (first.islower() and first in artists)
        artist, (title, year) = first.strip(), _without_suffixes(first, second, stems)
        artist_garbled, _, title_garbled = garbled
    else:
        splits = "_" not in second
        # With several underscores, no part of the name is known to be the artist.
        artist, title, year = second if splits else "", first, None
        title_garbled, _, artist_garbled = garbled
    flaw = None
    if title_garbled:
        flaw = "the name is garbled, as by a wrong text encoding. Rename the file."
    elif not (first and second and splits):
        flaw = (
            "the name needs exactly one `_`, between title and artist, to have a sure split. "
            f"Rename the file, or {_ADD_MANIFEST}."
        )
    elif second.isdigit() and (first != first.lower() or second.startswith("0")):
        flaw = f"the name has a serial number and no title. Rename the file, or {_ADD_MANIFEST}."
    if " " not in (artist if artist_first else "") + title:
        title, artist = _words(title.replace("_", "-")), _words(artist)
    return FoundWork(
        where=str(image),
        # The same work gets the same id, and so the same seeds, under either order of names.
        id=stem if artist_first else f"{slug(artist)}_{slug(title)}",
        path=image,
        title=tidy(title),
        artist=tidy(artist),
        artist_was_garbled=artist_garbled,
        from_file_name=True,
        year=year,
        flaw=flaw,
    )


def _without_suffixes(artist: str, text: str, stems: Collection[str]) -> tuple[str, str | None]:
    """The title and year in `title[-year][-n or (n)]`."""
    if _LOST_TITLE.fullmatch(text):
        return "untitled", None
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


def read_artist_folders(listing: Listing) -> list[FoundWork]:
    """Untitled works. A folder with no subfolders of pictures is itself the artist's."""
    is_flat = all(image.parent == listing.folder for image in listing.images)
    top = listing.folder.parent if is_flat else listing.folder
    return [_in_artists_folder(image, image.relative_to(top)) for image in listing.images]


def _in_artists_folder(image: Path, place: Path) -> FoundWork:
    folder, *within = place.with_suffix("").parts
    artist = _as_a_name(folder) if within else ""
    flaw = None
    if not within or _NOBODY.fullmatch(slug(artist)):
        artist = ""
        flaw = (
            "nothing says whose it is. Put it in a folder named after its artist, as in `Ann Lee/`."
        )
    work_id = f"{slug(artist)}_{slug(tidy(' '.join(within)))}"
    return FoundWork(
        where=str(image), id=work_id, path=image, title="Untitled", artist=artist, flaw=flaw
    )


def _as_a_name(folder: str) -> str:
    """`Ann_Lee` and `ann-lee` are Ann Lee."""
    name = tidy(folder.replace("_", " "))
    return name.replace("-", " ").title() if name.islower() and " " not in folder else name
