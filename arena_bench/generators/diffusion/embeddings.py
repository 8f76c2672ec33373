"""Runs the text encoders ahead of the denoiser, in batches, and once for each prompt."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import batched, islice
from typing import Any

import torch
from cachetools import LRUCache

from arena_bench.generators.diffusion.introspection import defaults_of

CACHE_BYTES = 256 * 2**20
_BATCHES_AHEAD = 8
# `__call__` hands these to `encode_prompt`, whose own defaults differ: SANA's has no instruction.
_CALL_DEFAULTS = ("max_sequence_length", "complex_human_instruction", "clean_caption")

Tensors = dict[str, torch.Tensor]


class Embeddings:
    def __init__(
        self, pipeline: Any, names: Sequence[str | None], arguments: dict[str, Any]
    ) -> None:
        self._pipeline = pipeline
        self._names = names
        self._call = defaults_of(pipeline.__call__) | arguments
        self._cache: LRUCache[str, Tensors] = LRUCache(
            CACHE_BYTES, getsizeof=lambda row: sum(tensor.nbytes for tensor in row.values())
        )

    def for_batch(self, prompts: Sequence[str], upcoming: Iterable[str]) -> Tensors:
        """The arguments that stand in for `prompts`. A miss also encodes some of `upcoming`."""
        found = {prompt: self._cache[prompt] for prompt in prompts if prompt in self._cache}
        if missing := [prompt for prompt in dict.fromkeys(prompts) if prompt not in found]:
            found |= self._encode(missing)
            self._cache.update(found)
            self._encode_ahead(upcoming, len(prompts))
        rows = [found[prompt] | self._negative for prompt in prompts]
        return {name: torch.stack([row[name] for row in rows]) for name in rows[0]}

    def _encode_ahead(self, upcoming: Iterable[str], batch_size: int) -> None:
        # Each prompt takes the same room, and these must not push out the ones in use.
        capacity = int(CACHE_BYTES * len(self._cache) / self._cache.currsize)
        reach = min(_BATCHES_AHEAD * batch_size, capacity // 2)
        ahead = [p for p in dict.fromkeys(islice(upcoming, reach)) if p not in self._cache]
        for prompts in batched(ahead, 2 * batch_size, strict=False):
            self._cache.update(self._encode(list(prompts)))

    def _encode(self, prompts: list[str]) -> dict[str, Tensors]:
        batch = self._run(prompts, do_classifier_free_guidance=False)
        # Copies, since a view would keep its whole batch alive.
        return {
            prompt: {name: tensor[index].clone() for name, tensor in batch.items()}
            for index, prompt in enumerate(prompts)
        }

    @cached_property
    def _negative(self) -> Tensors:
        if self._call["guidance_scale"] <= 1 or "negative_prompt_embeds" not in self._names:
            return {}
        # The pipeline decides what no negative prompt means: zeros for SDXL, "" for the others.
        both = self._run(
            "a", do_classifier_free_guidance=True, negative_prompt=self._call["negative_prompt"]
        )
        return {name: tensor[0] for name, tensor in both.items() if name.startswith("negative")}

    def _run(self, prompt: str | list[str], **options: object) -> Tensors:
        offered = {
            "prompt": prompt,
            "prompt_2": None,
            "prompt_3": None,
            "device": self._pipeline._execution_device,
            "num_images_per_prompt": 1,
            **{name: self._call[name] for name in _CALL_DEFAULTS if name in self._call},
            **options,
        }
        accepted = defaults_of(self._pipeline.encode_prompt)
        results = self._pipeline.encode_prompt(**{k: offered[k] for k in offered if k in accepted})
        pairs = zip(self._names, results, strict=True)
        return {name: tensor for name, tensor in pairs if name and tensor is not None}
