"""Reads tensors as the model means them: under its own names, and with fp8 scales multiplied in."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.weight_files import (
    FP8_BOOKKEEPING,
    FP8_SCALE,
    UNQUANTISE,
    unwrapped,
)


def read_plain(
    paths: Sequence[Path], dtype: torch.dtype = torch.float32
) -> dict[str, torch.Tensor]:
    """Scaled weights come in `dtype`, and the others as they are stored."""
    stored = [item for path in paths for item in load_file(path).items()]
    tensors = {unwrapped(key): tensor for key, tensor in stored}
    if len(tensors) < len(stored):
        raise InputError(f"{paths[0]} holds a tensor twice, under two names. Save it again.")
    for key in [key for key in tensors if FP8_SCALE.search(key)]:
        name, scale = FP8_SCALE.sub("weight", key), tensors.pop(key)
        weight = tensors.get(name)
        if weight is None or not _fits(scale, weight):
            raise InputError(
                f"{paths[0]} is quantised in another way than fp8 with one scale for each tensor "
                f"or row, as {key} shows. {UNQUANTISE}"
            )
        by_row = scale.float().reshape(-1, *[1] * (weight.ndim - 1))
        tensors[name] = (weight.float() * by_row).to(dtype)
    return {key: tensor for key, tensor in tensors.items() if not FP8_BOOKKEEPING.search(key)}


def _fits(scale: torch.Tensor, weight: torch.Tensor) -> bool:
    by_row = scale.shape[:1] == weight.shape[:1] and scale.numel() == len(weight)
    floats = scale.is_floating_point() and weight.is_floating_point()
    return floats and (scale.numel() == 1 or by_row)
