"""The interface between the engine and a metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from arena_bench.collection.artwork import Original
from arena_bench.devices import Probe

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
    """A metric whose weights are on disk. Opening one of ours imports no torch."""

    name: str
    higher_is_closer: bool
    # Empty for a metric of the user's own.
    weights_sha256: str
    # Changes whenever a score could: with the weights, the preprocessing or the formula.
    definition: str
    # Takes a torch device. Raises InputError for weights that do not fit.
    load: Callable[[str], Scorer]
    # The definition of a user's own metric is their word, so this must agree too.
    probe: Probe = ()
    # False if its scores are not kept for later runs.
    is_stored: bool = True
