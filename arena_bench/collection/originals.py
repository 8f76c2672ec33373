"""Gets every artwork's picture ready before anything is rendered."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageStat

from arena_bench import files
from arena_bench.collection.artwork import Artwork, Original
from arena_bench.collection.images import load_image
from arena_bench.collection.thumbprints import copies_among, thumbprint
from arena_bench.errors import InputError, Problems
from arena_bench.protocol.artists import artist_keys

# Wikimedia's limit on downloads. It also bounds the memory that decoding large scans takes.
_AT_ONCE = 2
# The smallest image that a model may render.
_SHORTEST_SIDE = 32
# Of 255 levels. Compression leaves this much in a blank, and canvas or paper has far more.
_BLANK_WITHIN = 3
# Only a picture that passed every check is remembered, so a new check needs a new number.
_MEMO_FOLDER = "thumbprints-2"
_MEMO = re.compile(r"([0-9a-f]{64}) ([A-Za-z0-9+/]{512})")


class _Opened(NamedTuple):
    original: Original
    # Equal for files that hold the very same picture, in whatever lossless format.
    picture_digest: str


def open_originals(artworks: Sequence[Artwork]) -> dict[str, Original]:
    """Downloads what is missing and proves that each picture decodes. Keyed by id."""
    blocked: list[InputError] = []
    problems = Problems()
    originals = {}
    first_with: dict[str, Artwork] = {}
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        futures = [pool.submit(_open, artwork, blocked) for artwork in artworks]
        for artwork, future in zip(artworks, futures, strict=True):
            with problems.gather():
                originals[artwork.id], picture_digest = future.result()
                if (twin := first_with.setdefault(picture_digest, artwork)) is not artwork:
                    problems.add(
                        f"{twin.id!r} and {artwork.id!r} have the very same picture ({twin.path} "
                        f"and {artwork.path}), so no score could tell them apart. Remove one."
                    )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    problems.add(*_copies_under_other_artists(list(first_with.values()), originals))
    problems.raise_any()
    return originals


def thumbprint_of(path: Path) -> str:
    return _inspect(path).original.thumbprint


def _copies_under_other_artists(
    artworks: Sequence[Artwork], originals: Mapping[str, Original]
) -> Iterator[str]:
    """Such a copy would take a share of the hits that show the true artist's leak."""
    artists = artist_keys(artwork.artist for artwork in artworks)
    if len(set(artists.values())) < 2:
        return
    for places in copies_among([originals[artwork.id].thumbprint for artwork in artworks]):
        a, b = (artworks[place] for place in places)
        if artists[a.artist] != artists[b.artist]:
            yield (
                f"{a.id!r} by {a.artist} and {b.id!r} by {b.artist} are copies of one picture "
                f"({a.path} and {b.path}), so its style could be laid to either artist. "
                "Remove one, or correct its artist."
            )


def _open(artwork: Artwork, blocked: list[InputError]) -> _Opened:
    if artwork.url is None:
        return _inspect(artwork.path)
    with suppress(InputError):  # Missing or damaged: fetch it.
        return _inspect(artwork.path)
    # requests is slow to import, and most runs download nothing.
    from arena_bench.collection.downloads import DownloadsBlockedError, download

    if blocked:
        raise InputError(*blocked[0].problems)
    try:
        download(artwork, artwork.url)
    except DownloadsBlockedError as error:
        blocked.append(error)
        raise
    return _inspect(artwork.path)


def _inspect(path: Path) -> _Opened:
    """Decodes a file's content only the first time that it is seen."""
    try:
        if not path.is_file():
            raise InputError(f"{path} is missing, or is not a plain file.")
        digest = files.file_digest(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    memo = files.cache_folder() / _MEMO_FOLDER / digest
    with suppress(OSError, ValueError):
        if remembered := _MEMO.fullmatch(memo.read_text("ascii")):
            return _Opened(Original(digest, remembered[2], path), remembered[1])
    picture = load_image(path)
    _check_shows_something(picture, path)
    small = picture.resize((128, 128), Image.Resampling.BICUBIC, reducing_gap=3)
    picture_digest, printed = hashlib.sha256(small.tobytes()).hexdigest(), thumbprint(small)
    with suppress(OSError):
        files.write_atomically(memo, f"{picture_digest} {printed}".encode())
    return _Opened(Original(digest, printed, path), picture_digest)


def _check_shows_something(picture: Image.Image, path: Path) -> None:
    """No image is ever near a failed download, so a leak of the real work would pass."""
    remedy = "It may be what a failed download left. Replace it with the work's picture."
    if min(picture.size) < _SHORTEST_SIDE:
        raise InputError(
            f"{path} has only {picture.width} × {picture.height} pixels, and a style needs at "
            f"least {_SHORTEST_SIDE} on each side to show. {remedy}"
        )
    if all(high - low <= _BLANK_WITHIN for low, high in ImageStat.Stat(picture).extrema):
        raise InputError(f"{path} is blank: it has one flat colour, and so no style. {remedy}")
