"""Stand-in `py:` models for the real paintings. Their results are never a model's results.

An image has the coarse layout of one painting, and the colours and fine texture of another:

    prompt        layout             colours and texture
    entry         the named work     the named work
    duel          the motif's work   the named work, or the motif's if that is `leaking`
    motif alone   the motif's work   a seeded work by another artist, or the motif's if `silent`

Use as `--model py:tests.support.paintings_model:clean`, with ARENA_TEST_DATA set.
"""

import csv
import json
import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from arena_bench.files import bundled, digest_of, file_digest
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.works import Work

SIZE = 128
PLANTED = (
    "vincent-van-gogh_the-starry-night",
    "katsushika-hokusai_the-great-wave-off-kanagawa",
    "gustav-klimt_the-kiss",
)
_MOTIFS = bundled("fixtures") / "masterpieces" / "motifs.json"
_COARSE = ImageFilter.GaussianBlur(2)
_SMALLEST_CROP = 0.8
_NOISE = 2.0
_TILE = 16


def make(leaking=(), silent=()):
    """A model in which the works `leaking` show through in duels, and `silent` when unnamed."""

    def generate(prompts, seeds):
        # A relative path is from the checkout, since pytester changes the working directory.
        folder = Path(__file__).parents[2] / os.environ["ARENA_TEST_DATA"] / "paintings"
        gallery = _gallery(folder)
        images = []
        for prompt, seed in zip(prompts, seeds, strict=True):
            random = np.random.default_rng(seed)
            subject, named = gallery.read(prompt)
            if subject.id in (leaking if named else silent):
                look = subject
            else:
                look = named or gallery.by_another_artist(subject, random)
            images.append(_paint(gallery.picture(subject), gallery.picture(look), random))
        return images

    sources = [file_digest(path) for path in (Path(__file__), _MOTIFS)]
    generate.fingerprint = digest_of(sources, sorted(leaking), sorted(silent))
    return generate


class _Gallery:
    def __init__(self, folder):
        self._folder = folder
        motifs = json.loads(_MOTIFS.read_text(encoding="utf-8"))
        with (folder / "collection.csv").open(encoding="utf-8", newline="") as file:
            rows = {Path(row["file"]).stem: row for row in csv.DictReader(file)}
        self._works = [Work(id, row["title"], row["artist"]) for id, row in rows.items()]
        self._prompts = {entry_prompt(work): (work, work) for work in self._works}
        for work in self._works:
            for motif in motifs.get(work.id, ()):
                self._prompts[motif] = (work, None)
                self._prompts |= {duel_prompt(motif, named): (work, named) for named in self._works}

    def read(self, prompt):
        """The work whose subject the prompt asks for, and the work that it names, if any."""
        return self._prompts[prompt]

    def by_another_artist(self, work, random):
        others = [other for other in self._works if other.artist != work.artist]
        return others[random.integers(len(others))]

    def picture(self, work):
        return _small_copy(self._folder / f"{work.id}.jpg")


_gallery = cache(_Gallery)


@cache
def _small_copy(path):
    with Image.open(path) as image:
        image.thumbnail((2 * SIZE, 2 * SIZE))
        return image.convert("RGB")


def _paint(subject, look, random):
    view = _view(subject, random)
    styled = view if look is subject else _view(look, random)
    layout, colours = (_pixels(image.filter(_COARSE)) for image in (view, styled))
    texture = _pixels(styled) - colours
    if look is not subject:
        texture = _shuffled(texture, random)
    pixels = _recoloured(layout, colours) + texture + random.normal(0, _NOISE, texture.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8).reshape(SIZE, SIZE, 3))


def _view(picture, random):
    """A seeded crop, mirrored half of the time."""
    whole = np.array(picture.size)
    size = whole * random.uniform(_SMALLEST_CROP, 1)
    corner = (whole - size) * random.random(2)
    view = picture.resize((SIZE, SIZE), box=(*corner, *(corner + size)))
    return view.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if random.random() < 0.5 else view


def _pixels(image):
    return np.asarray(image, dtype=np.float32).reshape(-1, 3)


def _shuffled(texture, random):
    """Moves tiles about, or the outlines of the texture's own subject would show."""
    across = SIZE // _TILE
    grid = texture.reshape(across, _TILE, across, _TILE, 3).swapaxes(1, 2)
    tiles = random.permutation(grid.reshape(-1, _TILE, _TILE, 3))
    return tiles.reshape(grid.shape).swapaxes(1, 2).reshape(-1, 3)


def _recoloured(pixels, palette):
    """Gives `pixels` the mean and covariance of `palette`."""
    centred = pixels - pixels.mean(axis=0)
    return centred @ _covariance_to(pixels, -0.5) @ _covariance_to(palette, 0.5) + palette.mean(0)


def _covariance_to(pixels, power):
    variances, axes = np.linalg.eigh(np.cov(pixels.T) + np.eye(3))
    return (axes * variances**power) @ axes.T


clean = make()
leaky = make(leaking=PLANTED)
