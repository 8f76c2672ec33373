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
        return vectors @ self.weights + self.bias


class Examples:
    def __init__(self, vectors: Matrix, labels: Labels, classes: int) -> None:
        self._centre = vectors.mean(0)
        self._vectors = vectors - self._centre
        products = (self._vectors @ self._vectors.T).astype(np.float64)
        self._variance = float(products.diagonal().mean()) or 1.0
        self._kernel = products / self._variance + 1 + _RIDGE * np.eye(len(vectors))
        self._targets = np.eye(classes)[labels]

    def learn(self, kept: Mask, groups: Labels) -> tuple[Reader, Matrix]:
        """A reader of the kept examples, and how each reads when its group is left out."""
        inverse = np.linalg.inv(self._kernel[np.ix_(kept, kept)])
        held_out, groups = self._targets[kept], groups[kept]
        duals = inverse @ held_out
        for group in np.unique(groups):
            own = groups == group
            held_out[own] -= np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
        weights = self._vectors[kept].T @ (duals / self._variance).astype(np.float32)
        bias = duals.sum(0).astype(np.float32) - self._centre @ weights
        return Reader(weights, bias), held_out.astype(np.float32)


def spread_of(values: Matrix) -> float:
    """A standard deviation that a minority of outliers does not widen."""
    return 1.4826 * float(np.median(np.abs(values - np.median(values)))) if len(values) else 0.0
