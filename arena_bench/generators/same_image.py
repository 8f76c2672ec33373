"""Whether two renders of one prompt and seed are the same image."""

import math

from PIL import Image, ImageChops, ImageStat

# A GPU's rounding moves pixels a little, and differently at each batch size.
ROUNDING_LEVELS = 2


def levels_apart(first: Image.Image, second: Image.Image) -> float:
    """The mean difference in 8-bit levels, in the channel where it is largest."""
    if first.size != second.size:
        return math.inf
    return max(ImageStat.Stat(ImageChops.difference(first, second)).mean)
