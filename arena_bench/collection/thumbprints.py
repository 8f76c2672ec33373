"""A tiny rendition of a picture as text, which a re-encoded or rescaled copy nearly shares."""

import base64

from PIL import Image

# A thumbprint keeps brightness finer than colour, as lossy formats do.
BRIGHTNESS_SIDE = 16
_COLOUR_SIDE = 8
# Of 255 levels. A halved JPEG of a flat 64 px picture moves them by up to 9 and 20.
_BRIGHTNESS_TOLERANCE = 16
_COLOUR_TOLERANCE = 32


def thumbprint(picture: Image.Image) -> str:
    sides = (BRIGHTNESS_SIDE, _COLOUR_SIDE, _COLOUR_SIDE)
    planes = (
        plane.resize((side, side), Image.Resampling.BILINEAR).tobytes()
        for plane, side in zip(picture.convert("YCbCr").split(), sides, strict=True)
    )
    return base64.b64encode(b"".join(planes)).decode()


def same_picture(thumbprint_a: str, thumbprint_b: str) -> bool:
    """True for a re-encoded or rescaled copy; false for another work."""
    try:
        a, b = base64.b64decode(thumbprint_a), base64.b64decode(thumbprint_b)
        gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
        brightness, colour = max(gaps[: BRIGHTNESS_SIDE**2]), max(gaps[BRIGHTNESS_SIDE**2 :])
    except ValueError:  # A report that was edited: not a thumbprint, so not known to match.
        return False
    return brightness <= _BRIGHTNESS_TOLERANCE and colour <= _COLOUR_TOLERANCE
