"""Scores images against originals in bounded memory, for any metric's encoder."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from cachetools import LRUCache
from PIL import Image

from arena_bench.collection.artwork import Original
from arena_bench.collection.images import load_image
from arena_bench.devices import free_memory, is_out_of_memory
from arena_bench.errors import RunError
from arena_bench.metrics.base import MAX_VECTOR_SIZE, Measurement
from arena_bench.metrics.encoder import Encoder, Size
from arena_bench.metrics.grouping import groups
from arena_bench.metrics.precision import full_precision

_CACHE_BYTES = 1_500_000_000
_SMALLEST_CACHE_BYTES = 50_000_000
# A CPU is fastest while a batch's activations fit its cache; a GPU wants more at once.
_CPU_BATCH_PIXELS = 4 * 224**2
_GPU_BATCH_PIXELS = 64 * 224**2
# Float32 sums of this length are exact to about 1e-7. They are then added in float64.
_CHUNK = 2**15
# A prime, so that no count of channels or columns sends like features to the same few buckets.
_BUCKETS = 4093


class FeatureScorer:
    """Holds at most about twice `cache_bytes`: the cache, and a group from each side."""

    def __init__(self, encoder: Encoder, device: str, cache_bytes: int | None = None) -> None:
        self._encoder = encoder
        self._device = device
        self._sketch = CountSketch()
        self._batch_pixels = _CPU_BATCH_PIXELS if device == "cpu" else _GPU_BATCH_PIXELS
        self._cache = _new_cache(cache_bytes or _default_cache_bytes(device))
        self._stream = None
        if torch.device(device).type == "cuda":
            # On the model's stream, each score would wait for the denoising steps queued there.
            self._stream = torch.cuda.Stream(device)
            torch.cuda.synchronize(device)

    def measure(
        self, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> list[Measurement]:
        while True:
            try:
                with torch.cuda.stream(self._stream) if self._stream else nullcontext():
                    return self._measure(images, originals)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            if self._cache.maxsize <= _SMALLEST_CACHE_BYTES:
                raise RunError(
                    f"Out of memory on {self._device} while scoring. Set `offload` to model, "
                    "lower `width` and `height`, or free the device of other work."
                )
            self._cache = _new_cache(self._cache.maxsize // 2)
            self._batch_pixels //= 2
            free_memory()

    def _measure(
        self, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> list[Measurement]:
        indices_by_frame: dict[Size, list[int]] = defaultdict(list)
        for index, image in enumerate(images):
            indices_by_frame[self._encoder.frame(image.size)].append(index)
        measured = {}
        for frame, indices in indices_by_frame.items():
            encoded = zip(indices, self._encode((images[i] for i in indices), frame), strict=True)
            # A gallery too large for the cache is encoded once a group, not once an image.
            for group in groups(encoded, lambda item: item[1].nbytes, self._cache.maxsize / 2):
                wanted = {work.digest: work for index, _ in group for work in originals[index]}
                scores = self._scores([features for _, features in group], wanted, frame)
                for row, (index, features) in enumerate(group):
                    measured[index] = Measurement(
                        scores=[float(scores[work.digest][row]) for work in originals[index]],
                        vector=self._sketch(features).cpu().numpy(),
                    )
        return [measured[index] for index in range(len(images))]

    def _scores(
        self, rows: list[torch.Tensor], wanted: dict[str, Original], frame: Size
    ) -> dict[str, np.ndarray]:
        """For each original's digest, the score of each row."""
        scores: dict[str, np.ndarray] = {}
        gallery = self._features_of(wanted, frame)
        for block in groups(gallery, lambda item: item[1].nbytes, self._cache.maxsize / 4):
            columns = [features for _, features in block]
            with full_precision(self._device):
                table = _compare(rows, columns, self._encoder.is_distance).T.numpy()
            scores.update(zip((digest for digest, _ in block), table, strict=True))
        return scores

    def _features_of(
        self, wanted: dict[str, Original], frame: Size
    ) -> Iterator[tuple[str, torch.Tensor]]:
        # The kept ones first, or encoding the others would evict each just before its turn.
        missing = []
        for digest in wanted:
            if (digest, frame) in self._cache:
                yield digest, self._cache[digest, frame]
            else:
                missing.append(digest)
        pictures = (load_image(wanted[digest].source) for digest in missing)
        for digest, features in zip(missing, self._encode(pictures, frame), strict=True):
            if features.nbytes <= self._cache.maxsize:
                self._cache[digest, frame] = features
            yield digest, features

    def _encode(self, pictures: Iterable[Image.Image], frame: Size) -> Iterator[torch.Tensor]:
        fitted = (self._encoder.fit(picture, frame) for picture in pictures)
        for (width, height), alike in itertools.groupby(fitted, lambda picture: picture.size):
            count = max(1, self._batch_pixels // (width * height))
            for batch in groups(alike, lambda _: 1, count):
                for features in self._encoder.features(batch, self._device):
                    # A view would keep its whole batch alive, unseen by the cache's count.
                    yield features.clone() if len(batch) > 1 else features


def _compare(rows: list[torch.Tensor], columns: list[torch.Tensor], distance: bool) -> torch.Tensor:
    """Every pair's dot product or squared distance, as a float64 table on the CPU."""
    parts = []
    for start in range(0, len(rows[0]), _CHUNK):
        left = torch.stack([row[start : start + _CHUNK] for row in rows])
        right = torch.stack([column[start : start + _CHUNK] for column in columns])
        part = left @ right.T
        if distance:
            part = left.square_().sum(1)[:, None] + right.square_().sum(1) - 2 * part
        parts.append(part)
    table = torch.stack(parts).cpu().double().sum(0)
    return table.clamp(min=0) if distance else table.clamp(-1, 1)


def _new_cache(size: float) -> LRUCache[tuple[str, Size], torch.Tensor]:
    return LRUCache(size, getsizeof=lambda features: features.nbytes)


def _default_cache_bytes(device: str) -> int:
    if torch.device(device).type != "cuda":
        return _CACHE_BYTES
    total_memory: int = torch.cuda.get_device_properties(device).total_memory
    return max(_CACHE_BYTES, total_memory // 10)


class CountSketch:
    """Shortens long features for the judge, keeping their dot products (Charikar et al., 2002)."""

    def __init__(self) -> None:
        self._signs = torch.empty(0)

    def __call__(self, features: torch.Tensor) -> torch.Tensor:
        length = len(features)
        if length <= MAX_VECTOR_SIZE:
            return features
        if len(self._signs) < length:
            self._signs = seeded_signs(length).to(features.device)
        sketch = features.new_zeros(_BUCKETS)
        # In pieces that stay in the processor's cache.
        step = 64 * _BUCKETS
        for piece, signs in zip(
            features.split(step), self._signs[:length].split(step), strict=True
        ):
            signed = piece * signs
            rows, rest = divmod(len(signed), _BUCKETS)
            sketch += signed[: rows * _BUCKETS].view(rows, _BUCKETS).sum(0)
            sketch[:rest] += signed[rows * _BUCKETS :]
        return sketch


def seeded_signs(length: int) -> torch.Tensor:
    """From a hash, because stored vectors outlive any library's random stream."""
    stream = hashlib.shake_128(b"arena-bench count-sketch").digest(length // 8 + 1)
    bits = np.unpackbits(np.frombuffer(stream, np.uint8), count=length)
    return torch.from_numpy(bits.astype(np.float32) * 2 - 1)
