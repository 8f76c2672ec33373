"""Parts of an original, as pictures that a metric can measure like generated ones."""

from functools import lru_cache

from PIL import Image

from arena_bench.collection.artwork import Original
from arena_bench.collection.images import load_image
from arena_bench.files import digest_of
from arena_bench.protocol.works import VIEWS_A_WORK, View

_CORNER_SHARE = 0.7


def view_digest(original: Original, view: View) -> str:
    """Scores are kept under it, so it must change whenever the picture would."""
    return digest_of("view", original.digest, view.part, view.size, _CORNER_SHARE)[:32]


def view_picture(original: Original, view: View) -> Image.Image:
    return _views(original, view.size)[view.part]


@lru_cache(maxsize=2)
def _views(original: Original, size: tuple[int, int]) -> list[Image.Image]:
    """All at once, since a museum's scan is slow to decode."""
    picture = load_image(original.source)
    width, height = (side * _CORNER_SHARE for side in picture.size)
    corners = [(x, y) for y in (0, picture.height - height) for x in (0, picture.width - width)]
    boxes = [
        None,
        *(
            (x, y, min(x + width, picture.width), min(y + height, picture.height))
            for x, y in corners
        ),
    ]
    assert len(boxes) == VIEWS_A_WORK
    return [picture.resize(size, Image.Resampling.BICUBIC, box) for box in boxes]
