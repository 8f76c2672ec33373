"""Learns to tell classes of pictures apart, by ridge regression on one-hot labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A row for each picture.
Matrix = NDArray[np.float32]
Mask = NDArray[np.bool_]
# Three rows, with a column for each picture: what a witness says, between what it might have said
# with more lenient and with stricter references.
Answers = NDArray[np.bool_]
LENIENT, SAID, STRICT = range(3)
Labels = NDArray[np.int_]

# As a share of the examples' variance.
_RIDGE = 0.5


class Reader(NamedTuple):
    """Gives each picture a reading for each class: about 1 for its own, and 0 for the others."""

    weights: Matrix
    bias: Matrix

    def read(self, vectors: Matrix) -> Matrix:
        readings: Matrix = vectors @ self.weights + self.bias
        return readings


class Examples:
    def __init__(self, vectors: Matrix, labels: Labels, classes: int) -> None:
        self._centre = vectors.mean(0)
        self._vectors = vectors - self._centre
        products = (self._vectors @ self._vectors.T).astype(np.float64)
        self._variance = float(products.diagonal().mean()) or 1.0
        self._inverse = np.linalg.inv(products / self._variance + 1 + _RIDGE * np.eye(len(vectors)))
        self._targets = np.eye(classes)[labels]

    def reader(self, kept: Mask) -> Reader:
        """Of the kept examples. To correct for the others is cheaper than a new inverse."""
        duals = self._inverse @ self._targets
        duals -= self._inverse[:, ~kept] @ self._of_the_dropped(kept, duals[~kept])
        weights = self._vectors.T @ (duals / self._variance).astype(np.float32)
        return Reader(weights, duals.sum(0).astype(np.float32) - self._centre @ weights)

    def held_out(self, kept: Mask, groups: Labels) -> Matrix:
        """How each kept example reads when its group is left out too."""
        across = self._inverse[np.ix_(~kept, kept)]
        inverse = self._inverse[np.ix_(kept, kept)] - across.T @ self._of_the_dropped(kept, across)
        readings, groups = self._targets[kept], groups[kept]
        duals = inverse @ readings
        for group in np.unique(groups):
            own = groups == group
            readings[own] -= np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
        return readings.astype(np.float32)

    def _of_the_dropped(self, kept: Mask, rows: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.linalg.solve(self._inverse[np.ix_(~kept, ~kept)], rows)


def spread_of(values: Matrix) -> float:
    """A standard deviation that a minority of outliers does not widen."""
    return 1.4826 * float(np.median(np.abs(values - np.median(values)))) if len(values) else 0.0
