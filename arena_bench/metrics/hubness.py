"""Corrects scores for works that are close to everything.

Subtracting each work's mean score over the images would also erase a work that the images
really do resemble. So a work is only marked down for being close to *unrelated* pictures.
"""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

# The collection's own works count as this many images, so that two images barely move each other.
_PRIOR_IMAGES = 4
# Generated images are not paintings. Half, as in CSLS (Conneau et al., 2018).
_TRUST_IN_WORKS = 0.5
# Against 1 for the reading of an artist's works together.
_WEIGHT_OF_THE_NEAREST_WORK = 0.3


def pull_among_works(scores: Table, by_another_artist: NDArray[np.bool_]) -> Table:
    """Each work's mean score from other artists' works, less the mean of that over the works.

    Both tables have a row for each probing work and a column for every work.
    """
    counts = by_another_artist.sum(0)
    known = counts > 0
    pull = np.zeros(len(counts))
    if known.any():
        means = (scores * by_another_artist).sum(0)[known] / counts[known]
        pull[known] = means - means.mean()
    return pull


def correct(scores: Table, pull: Table, higher_is_closer: bool) -> Table:
    """`scores` has a row for each image. The result keeps each row's mean and direction.

    The witnesses for an image are those images whose nearest work is another than its own.
    """
    nearest = scores.argmax(1) if higher_is_closer else scores.argmin(1)
    centred = scores - scores.mean(1, keepdims=True)
    total = centred.sum(0)
    everyone = len(scores) + _PRIOR_IMAGES
    corrected = scores.copy()
    for work in np.unique(nearest):
        alike = nearest == work
        from_witnesses = total - centred[alike].sum(0)
        from_works = (alike.sum() + _PRIOR_IMAGES) * _TRUST_IN_WORKS * pull
        corrected[alike] -= (from_witnesses + from_works) / everyone
    return corrected


def pool_by_artist(closeness: Table, readings: Table, artists: NDArray[np.int_]) -> Table:
    """Orders the artists by all of their works, and each artist's works by `closeness`.

    `readings` has a column for each artist, and `artists` gives each work's.
    """
    best = np.full(readings.shape, -np.inf)
    np.maximum.at(best.T, artists, closeness.T)
    readings = correct(readings, np.zeros(readings.shape[1]), higher_is_closer=True)
    pooled = _standardised(readings) + _WEIGHT_OF_THE_NEAREST_WORK * _standardised(best)
    # On the metric's own scale.
    pooled = _standardised(pooled) * best.std(1, keepdims=True) + best.mean(1, keepdims=True)
    moved: Table = closeness + (pooled - best)[:, artists]
    return moved


def _standardised(table: Table) -> Table:
    deviation: Table = np.maximum(table.std(1, keepdims=True), 1e-12)
    centred: Table = table - table.mean(1, keepdims=True)
    return centred / deviation
