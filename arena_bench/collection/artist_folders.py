"""Reads bare folders of pictures, one for each artist. Their works have no titles."""

import re
from pathlib import Path

from arena_bench.collection.entries import Entry
from arena_bench.collection.folders import Listing
from arena_bench.collection.text_files import tidy
from arena_bench.protocol.works import slug

# What people call a folder of pictures, which would pass for a name that no model knows.
_NOBODY = re.compile(
    r"(.*-)?(art(ist|work)?|data(set)?|download|drawing|gallery|holder|image|img|original|painting"
    r"|photo|pic(ture)?|portfolio|scan|test|train|val|work)s?"
)


def read_artist_folders(listing: Listing) -> list[Entry]:
    """A folder with no subfolders of pictures is itself the artist's."""
    is_flat = all(image.parent == listing.folder for image in listing.images)
    top = listing.folder.parent if is_flat else listing.folder
    return [_entry(image, image.relative_to(top)) for image in listing.images]


def _entry(image: Path, place: Path) -> Entry:
    folder, *within = place.with_suffix("").parts
    artist = _as_a_name(folder) if within else ""
    flaw = None
    if not within or _NOBODY.fullmatch(slug(artist)):
        artist = ""
        flaw = (
            "nothing says whose it is. Put it in a folder named after its artist, as in `Ann Lee/`."
        )
    work_id = f"{slug(artist)}_{slug(tidy(' '.join(within)))}"
    return Entry(
        where=str(image), id=work_id, path=image, title="Untitled", artist=artist, flaw=flaw
    )


def _as_a_name(folder: str) -> str:
    """`Ann_Lee` and `ann-lee` are Ann Lee."""
    name = tidy(folder.replace("_", " "))
    return name.replace("-", " ").title() if name.islower() and " " not in folder else name
