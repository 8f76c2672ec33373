"""Renders looks that no one prompt can ask for: blends of several pictures, and noise."""

import json
from collections.abc import Sequence

import numpy as np
from PIL import Image

from arena_bench.generators.base import Generator, Rejected
from arena_bench.protocol.works import Shot

_RECIPE = "blend:"


def blend_prompt(parts: Sequence[tuple[str, float]]) -> str:
    """From prompts and their weights. With none, the picture is noise."""
    return parts[0][0] if len(parts) == 1 else _RECIPE + json.dumps(parts)


def _parts(shot: Shot) -> list[tuple[Shot, float]]:
    if not shot.prompt.startswith(_RECIPE):
        return [(shot, 1.0)]
    recipe = json.loads(shot.prompt.removeprefix(_RECIPE))
    return [(Shot(prompt, shot.seed), weight) for prompt, weight in recipe]


def _ingredients(shots: Sequence[Shot]) -> list[Shot]:
    return list(dict.fromkeys(part for shot in shots for part, _ in _parts(shot)))


class Blender(Generator):
    """Other prompts go to the model as they are, so their images are shared with its audits."""

    def __init__(self, model: Generator, side: int) -> None:
        self.identity = model.identity
        self._model = model
        self._shape = side, side, 3

    def prepare(self, shots: Sequence[Shot]) -> None:
        self._model.prepare(_ingredients(shots))
        self.batch_size = self._model.batch_size

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        wanted = _ingredients(shots)
        rendered = dict(zip(wanted, self._model.render(wanted) if wanted else (), strict=True))
        return [self._blend(shot, rendered) for shot in shots]

    def _blend(self, shot: Shot, rendered: dict[Shot, Image.Image | Rejected]) -> Image.Image:
        layers = [weight * np.asarray(rendered[part], float) for part, weight in _parts(shot)]
        noise = np.random.default_rng(shot.seed).uniform(0, 255, self._shape)
        return Image.fromarray((np.sum(layers, 0) if layers else noise).round().astype(np.uint8))

    def close(self) -> None:
        self._model.close()
