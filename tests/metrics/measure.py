"""Prints the figures of docs/metrics.md: `python -m tests.metrics.measure`.

It reads the paintings in ARENA_TEST_DATA, and downloads CLIP's weights.
"""

import os
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import ImageEnhance, ImageFilter

from arena_bench.collection.images import load_image
from arena_bench.collection.loading import load_collection
from arena_bench.collection.originals import open_originals
from arena_bench.metrics.attribution import correct, pull_among_works
from arena_bench.settings import Settings
from tests.metrics.pictures import load_scorer

SIZE = (512, 512)
DRAWS = 300


def detail(painting, place, share):
    side = min(painting.size) * share
    left, top = ((length - side) * place for length in painting.size)
    return painting.resize(SIZE, box=(left, top, left + side, top + side))


def views(painting):
    """The whole, a near copy, two corners, and a smoothed, saturated middle."""
    nudged = painting.resize(
        SIZE, box=(painting.width / 100, painting.height / 100, *painting.size)
    )
    smoothed = detail(painting, 0.5, 0.8).filter(ImageFilter.MedianFilter(5))
    return [
        painting.resize(SIZE),
        ImageEnhance.Brightness(nudged).enhance(1.05),
        detail(painting, 0, 0.6),
        detail(painting, 1, 0.6),
        ImageEnhance.Color(smoothed).enhance(1.5),
    ]


def trials(closeness, artists, random):
    """Yields a name, the images' rows, the gallery's columns, and each image's own painting."""
    works = np.arange(len(artists))
    for _ in range(DRAWS):
        unseen = np.array([random.choice(works[artists == name]) for name in np.unique(artists)])
        others = np.setdiff1d(works, unseen)
        rows = np.vstack([closeness[unseen, 2], closeness[unseen, 4]])
        yield "20 details of unseen works", rows, others, np.tile(unseen, 2)
        two = random.choice(unseen, 2, replace=False)
        yield "2 details of unseen works", closeness[two, 4], others, two
        yield "2 details of listed works", closeness[two, 2], works, two
    for work in works:
        yield "15 details of one work", np.tile(closeness[work, 2:], (5, 1)), works, [work] * 15
        yield (
            "20 near copies of one work",
            np.tile(closeness[work, :2], (10, 1)),
            works,
            [work] * 20,
        )


def print_attribution(closeness, artists):
    hits = defaultdict(list)
    for name, rows, gallery, sources in trials(closeness, artists, np.random.default_rng(1)):
        scores, names = rows[:, gallery], artists[gallery]
        pull = pull_among_works(closeness[gallery, 0][:, gallery], names[:, None] != names)
        tables = np.stack([scores, scores - scores.mean(0), correct(scores, pull)])
        nearest = gallery[tables.argmax(2)]
        by_artist = artists[nearest] == artists[sources]
        hits[name].append((by_artist if "unseen" in name else nearest == sources).mean(1))
    for name, shares in hits.items():
        raw, less_mean, ours = np.mean(shares, 0)
        print(f"  {name}: raw {raw:.0%}, less the mean {less_mean:.0%}, corrected {ours:.0%}")


def main():
    data = Path(os.environ["ARENA_TEST_DATA"])
    artworks = load_collection(Settings(collection=(str(data / "paintings"),)))
    gallery = list(open_originals(artworks).values())
    artists = np.array([artwork.artist for artwork in artworks])
    images = [view for artwork in artworks for view in views(load_image(artwork.path))]
    for name in ("clip", "lpips", "dino", "gram"):
        weights = data / "oracle/lpips/alexnet-features.safetensors" if name == "lpips" else None
        scorer = load_scorer(name, weights)
        scorer.measure(images[:1], [gallery])
        start = time.process_time()
        found = scorer.measure(images, [gallery] * len(images))
        milliseconds = 1000 * (time.process_time() - start) / len(images)
        closeness = np.array([one.scores for one in found]).reshape(len(gallery), -1, len(gallery))
        closeness *= -1 if name == "lpips" else 1
        nearest_other = (closeness[:, 0] - 9 * np.eye(len(gallery))).argmax(1)
        same = (artists[nearest_other] == artists).sum()
        print(f"{name}: {milliseconds:.0f} ms an image; nearest is by the same artist for {same}")
        print_attribution(closeness, artists)


if __name__ == "__main__":
    main()
