"""CLIP's vectors for pictures and texts, kept on disk so that a rerun imports no torch."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from arena_bench import files
from arena_bench.collection.artwork import Original
from arena_bench.collection.images import load_image
from arena_bench.metrics.registry import METRICS, refusing_unfit
from arena_bench.settings import Settings

if TYPE_CHECKING:
    from arena_bench.metrics.clip_text import TextAndPictures

Vectors = NDArray[np.float32]
# Only checked weights fill it. A new check, or new preprocessing, needs a new number.
_MEMO_FOLDER = "clip-vectors-2"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class RememberedClip:
    def __init__(self, settings: Settings) -> None:
        """Downloads the weights if they are not here. They are loaded only for a new vector."""
        self._path, self._sha256 = METRICS["clip"].weights.find(
            "clip",
            settings.clip_weights,
            otherwise="write every work's motifs in motifs.json, since clip chooses those it lacks",
        )

    def of_picture(self, picture: Original) -> Vectors:
        return self._remembered(
            picture.digest, lambda: self._network.of_picture(load_image(picture.source))
        )

    def of_texts(self, texts: Sequence[str]) -> Vectors:
        vectors = self._remembered(texts, lambda: self._network.of_texts(texts))
        return vectors.reshape(len(texts), -1)

    @cached_property
    def _network(self) -> TextAndPictures:
        from arena_bench.metrics.clip_text import TextAndPictures

        with refusing_unfit("clip", self._path):
            network = TextAndPictures(self._path)
            if self._sha256 != METRICS["clip"].weights.sha256:
                network.check_trained()
        return network

    def _remembered(self, subject: object, compute: Callable[[], Vectors]) -> Vectors:
        memo = files.cache_folder() / _MEMO_FOLDER / files.digest_of(self._sha256, subject)
        with suppress(OSError):
            kept = memo.read_bytes()
            if hashlib.sha256(content := kept[_CHECKSUM_BYTES:]).digest() == kept[:_CHECKSUM_BYTES]:
                return np.frombuffer(content, np.float32)
        content = compute().tobytes()
        with suppress(OSError):
            files.write_atomically(memo, hashlib.sha256(content).digest() + content)
        return np.frombuffer(content, np.float32)
