"""Shortens long features while keeping their dot products, for the judge."""

import hashlib

import numpy as np
import torch

from arena_bench.metrics.base import MAX_VECTOR_SIZE

# A prime, so that no count of channels or columns sends like features to the same few buckets.
BUCKETS = 4093


class CountSketch:
    """Feature i goes to bucket i mod BUCKETS with a seeded sign (Charikar et al., 2002)."""

    def __init__(self) -> None:
        self._signs = torch.empty(0)

    def __call__(self, features: torch.Tensor) -> torch.Tensor:
        length = len(features)
        if length <= MAX_VECTOR_SIZE:
            return features
        if len(self._signs) < length:
            self._signs = _seeded_signs(length).to(features.device)
        sketch = features.new_zeros(BUCKETS)
        # In pieces that stay in the processor's cache.
        step = 64 * BUCKETS
        for piece, signs in zip(
            features.split(step), self._signs[:length].split(step), strict=True
        ):
            signed = piece * signs
            rows, rest = divmod(len(signed), BUCKETS)
            sketch += signed[: rows * BUCKETS].view(rows, BUCKETS).sum(0)
            sketch[:rest] += signed[rows * BUCKETS :]
        return sketch


def _seeded_signs(length: int) -> torch.Tensor:
    """From a hash, because stored vectors outlive any library's random stream."""
    stream = hashlib.shake_128(b"arena-bench count-sketch").digest(length // 8 + 1)
    bits = np.unpackbits(np.frombuffer(stream, np.uint8), count=length)
    return torch.from_numpy(bits.astype(np.float32) * 2 - 1)
