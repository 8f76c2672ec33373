"""Whether a model's images follow its prompts at all."""

from collections.abc import Hashable, Sequence

import numpy as np
import scipy

from arena_bench.protocol.judge.reader import Mask
from arena_bench.protocol.judge.sight import Seen, vectors_of

_SIGNIFICANCE = 1e-4
_ABOVE_CHANCE = 0.05


def follows_prompts(images: Sequence[Seen], names: Sequence[str | None]) -> bool:
    """It does if an image's nearest neighbour tends to share its motif's work, or its name.

    Noise has neither, and nor do a few pictures that come whatever the prompt. An erased model
    has lost the names, but still draws the motifs.
    """
    distinct = {one.digest: (one, name) for one, name in zip(images, names, strict=True)}
    images, names = zip(*distinct.values(), strict=True)
    vectors = vectors_of(images)
    products = (vectors := vectors - vectors.mean(0)) @ vectors.T
    candidates = ~_same([one.scene.shot.prompt for one in images])
    if not candidates.any():
        return False
    nearest = np.where(candidates, 2 * products - products.diagonal(), -np.inf).argmax(1)
    for shared in (_same([one.scene.work for one in images]), _same(names)):
        chance = shared[:, nearest].mean()
        count = shared[np.arange(len(images)), nearest].sum()
        unlikely = scipy.special.bdtrc(count - 1, len(images), chance) < _SIGNIFICANCE
        if unlikely and count / len(images) > chance + _ABOVE_CHANCE:
            return True
    return False


def _same(keys: Sequence[Hashable]) -> Mask:
    numbers = {key: number for number, key in enumerate(keys)}
    codes = np.array([numbers[key] for key in keys])
    same: Mask = np.equal.outer(codes, codes)
    return same
