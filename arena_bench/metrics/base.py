"""The interface between the engine and a metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from arena_bench.collection.artwork import Original

MAX_VECTOR_SIZE = 4096


@dataclass(frozen=True)
class Measurement:
    # One for each original asked about, in that order.
    scores: list[float]
    # For the judge: a linear image of the metric's features, with a norm of about 1.
    vector: NDArray[np.float32]


class Scorer(Protocol):
    """A loaded metric."""

    def measure(
        self, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> list[Measurement]:
        """Scores `images[i]` against each of `originals[i]`. Images may differ in size."""


@dataclass(frozen=True)
class Metric:
    """A metric whose weights are on disk. Making one imports no torch."""

    name: str
    higher_is_closer: bool
    weights_sha256: str
    # Changes whenever a score could: with the weights, the preprocessing or the formula.
    definition: str
    # Takes a torch device. Raises InputError for weights that do not fit.
    load: Callable[[str], Scorer]
