"""Decodes an image file into the plain picture that a colour-managed viewer would show."""

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps, UnidentifiedImageError

from arena_bench import limits
from arena_bench.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF")
_PROFILE_SPACES = {"RGB": "RGB", "L": "GRAY", "CMYK": "CMYK"}


class _PillowSwitches:
    """Overrides two process-wide switches of Pillow's while any thread of ours is decoding.

    Its pixel limit is below a museum scan, and training code often tells it to accept
    truncated files.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._decoding = 0

    @contextmanager
    def overridden(self) -> Iterator[None]:
        with self._lock:
            if not self._decoding:
                self._theirs = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
                Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = sys.maxsize, False
            self._decoding += 1
        try:
            yield
        finally:
            with self._lock:
                self._decoding -= 1
                if not self._decoding:
                    Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = self._theirs


_SWITCHES = _PillowSwitches()


def load_image(source: Path | bytes) -> Image.Image:
    """The upright, opaque, 8-bit sRGB picture, with no metadata. Plain RGB is left unchanged."""
    name = str(source) if isinstance(source, Path) else "the image"
    try:
        stream = source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    try:
        with stream, _SWITCHES.overridden():
            return _decode(stream, name)
    except InputError, MemoryError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name} is not a readable JPEG, PNG, WebP or TIFF image. Save it as one of these."
        ) from error
    except Exception as error:  # Pillow's decoders raise many kinds on damaged input.
        raise InputError(
            f"{name} is damaged or cut short ({error}). Replace it with a whole copy."
        ) from error


def _decode(stream: IO[bytes], name: str) -> Image.Image:
    image: Image.Image = Image.open(stream, formats=FORMATS)
    if image.width * image.height > limits.MAX_IMAGE_PIXELS:
        raise InputError(
            f"{name} has {image.width} × {image.height} pixels, and the limit is "
            f"{limits.MAX_IMAGE_PIXELS:,}. Scale it down."
        )
    if image.mode in ("I", "F"):
        raise InputError(
            f"{name} has signed or 32-bit samples, whose white point is unknown. "
            "Save it with 8 or 16 bits."
        )
    image.load()
    if image.format == "WEBP":
        image = image.copy()  # The file object would want its `info` again at every use.
    profile = image.info.get("icc_profile")
    _turn_upright(image)
    if image.mode.startswith("I;16"):
        image = _eight_bit_grey(image)
    colours, alpha = _split_alpha(image)
    picture = _in_srgb(colours, profile, name)
    if alpha is not None:
        picture.paste("white", mask=ImageOps.invert(alpha))
    picture.info.clear()
    return picture


def _turn_upright(image: Image.Image) -> None:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        # Pillow would write the other tags back, which fails on some cameras' odd ones.
        image.info.pop("exif", None)
        ImageOps.exif_transpose(image, in_place=True)


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Scales the samples, where Pillow's own conversion would clip them at 255."""
    import numpy as np

    tiff_tags = getattr(image, "tag_v2", {})
    bits = tiff_tags.get(ExifTags.Base.BitsPerSample, (16,))[0]
    samples = np.asarray(image)
    grey = Image.fromarray((samples >> (bits - 8)).astype(np.uint8))
    zero_is_white = tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == 0
    if zero_is_white:
        grey = ImageOps.invert(grey)
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return grey


def _split_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colours, in the mode that an embedded profile would describe, and any alpha."""
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return (image if image.mode == mode else image.convert(mode)), None
    with_alpha = image if image.mode == f"{mode}A" else image.convert(f"{mode}A")
    return with_alpha.convert(mode), with_alpha.getchannel("A")


def _in_srgb(image: Image.Image, profile: bytes | None, name: str) -> Image.Image:
    if profile:
        try:
            embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            # A profile left over from another colour space does not describe these pixels.
            if embedded.profile.xcolor_space.strip() == _PROFILE_SPACES[image.mode]:
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.buildTransform(embedded, srgb, image.mode, "RGB").apply(image)
        except (OSError, ImageCms.PyCMSError) as error:
            raise InputError(
                f"{name} has a damaged colour profile, so its colours are unknown. "
                "Save it again as sRGB."
            ) from error
    return image if image.mode == "RGB" else image.convert("RGB")
