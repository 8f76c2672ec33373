"""Tells a trained network from one with random weights, on a few bundled pictures.

Random networks also give similar pictures similar features, so their scores prove nothing. But
training tunes a layer to what reaches it from pictures. Its *gain* is the energy of its response
over the energy expected if its weights had random signs. For random weights that is 1, whatever
their scale or distribution, and no published network is needed to compare with.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.overrides import TorchFunctionMode

from arena_bench.collection.images import load_image
from arena_bench.files import bundled
from arena_bench.metrics.encoder import Encoder, Size
from arena_bench.metrics.scorer import FeatureScorer
from arena_bench.metrics.tensors import UnfitWeights

_PICTURES = ("deep-drifter", "last-address", "night-signal", "quiet-sentry")
_SIZE = (128, 128)
# Random weights stay under 0.5 and trained ones are over 2, by `tests/metrics/random_weights.py`.
LEAST_TUNING = 1.1


def trial_pictures(size: Size) -> list[Image.Image]:
    folder = bundled("fixtures") / "studio"
    return [load_image(folder / f"{name}.png").resize(size) for name in _PICTURES]


def check_trained(encoder: Encoder, device: str) -> None:
    if not tuning_of(encoder, device) > LEAST_TUNING:
        raise UnfitWeights(
            "on test pictures its layers respond as random values do, so it is untrained or "
            "scrambled, and its scores would mean nothing"
        )


def tuning_of(encoder: Encoder, device: str) -> float:
    """How far the layers' gains are above 1, scaled since few layers stray further by chance."""
    pictures = trial_pictures(_SIZE)
    with _Gains() as seen:
        FeatureScorer(encoder, device).measure(pictures, [[]] * len(pictures))
    # The upper quartile, because a trained transformer's late layers stay near 1 too.
    return float((np.quantile(seen.gains, 0.75) - 1) * np.sqrt(len(seen.gains)))


class _Gains(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.gains: list[float] = []

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in (torch.conv2d, torch.nn.functional.linear):
            signal, weight = args[0].to_dense(), args[1]
            channels = 1 if func is torch.conv2d else signal.ndim - 1
            # Both are centred, or a mere offset in the weights would count as tuning.
            signal = signal - signal.mean([d for d in range(signal.ndim) if d != channels], True)
            weight = weight - weight.mean(list(range(1, weight.ndim)), True)
            geometry = (None, *args[3:])
            energy = func(signal, weight, *geometry, **kwargs).square().sum()
            expected = func(signal.square(), weight.square().sum(0, True), *geometry, **kwargs)
            self.gains.append(float((energy / expected.sum()).nan_to_num(0, 0)))
        return func(*args, **kwargs)
