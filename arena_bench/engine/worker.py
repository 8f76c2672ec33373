"""One device's generator and metrics, in this process or inside a Ray actor."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

from PIL import Image

from arena_bench.collection.artwork import Original
from arena_bench.devices import choose_device
from arena_bench.errors import RunError
from arena_bench.generators.base import Generator, Rejected
from arena_bench.metrics.base import Measurement, Metric, Scorer
from arena_bench.protocol.works import Shot

_SMALLEST_SIDE = 32
_BLANK_LEVELS = 2


class WorkerLostError(RunError):
    """This worker is gone, but another can take its batches."""


@dataclass(frozen=True)
class Rendering:
    images: list[Image.Image | Rejected]
    seconds: float
    runtime: dict[str, str]
    notes: list[str]
    next_batch_size: int


class Worker(Protocol):
    """`measure` is called from one thread while `prepare` and `render` run on another."""

    def prepare(self, shots: Sequence[Shot]) -> int:
        """Loads what rendering `shots` and scoring need. Returns the batch size."""

    def render(self, shots: Sequence[Shot]) -> Rendering: ...

    def measure(
        self, metric: str, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> tuple[list[Measurement], float]:
        """The measurements, and the seconds that they took."""

    def close(self) -> None: ...


class LocalWorker:
    def __init__(self, generator: Generator, metrics: Mapping[str, Metric], device: str) -> None:
        self._generator = generator
        self._metrics = metrics
        self._device = device
        self._scorers: dict[str, Scorer] = {}

    def prepare(self, shots: Sequence[Shot]) -> int:
        # Metrics first: they claim their memory before a batch size is fitted to the rest.
        for name in self._metrics.keys() - self._scorers.keys():
            self._scorers[name] = self._metrics[name].load(choose_device(self._device))
        if shots:
            self._generator.prepare(shots)
        return self._generator.batch_size

    def render(self, shots: Sequence[Shot]) -> Rendering:
        generator = self._generator
        started = time.perf_counter()
        images = generator.render(shots)
        seconds = time.perf_counter() - started
        checked = [usable(image) for _, image in zip(shots, images, strict=True)]
        return Rendering(
            checked, seconds, generator.runtime(), generator.notes(), generator.batch_size
        )

    def measure(
        self, metric: str, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> tuple[list[Measurement], float]:
        started = time.perf_counter()
        measurements = self._scorers[metric].measure(images, originals)
        return measurements, time.perf_counter() - started

    def close(self) -> None:
        self._scorers.clear()
        self._generator.close()


def usable(image: Image.Image | Rejected) -> Image.Image | Rejected:
    if isinstance(image, Rejected):
        return image
    if min(image.size) < _SMALLEST_SIDE:
        return Rejected(f"it is {image.width}×{image.height} px, under {_SMALLEST_SIDE} a side")
    ranges = cast("tuple[tuple[int, int], ...]", image.getextrema())
    if all(high - low <= _BLANK_LEVELS for low, high in ranges):
        return Rejected("it is blank, as when a safety filter or a NaN replaces the picture")
    return image
