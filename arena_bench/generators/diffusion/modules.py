"""The torch modules inside a pipeline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.families import DENOISERS
from arena_bench.generators.diffusion.weight_files import IDLE_TENSOR


def modules_of(pipeline: Any) -> dict[str, Any]:
    parts = pipeline.components.items()
    return {name: part for name, part in parts if isinstance(part, torch.nn.Module)}


def denoiser_of(pipeline: Any) -> Any:
    """The UNet or transformer; in a pipeline that has neither, its largest model."""
    modules = modules_of(pipeline)
    named = [modules[name] for name in DENOISERS if name in modules]
    return max(named or modules.values(), key=lambda m: sum(p.numel() for p in m.parameters()))


def unloaded_tensors(module: torch.nn.Module) -> list[str]:
    """A tensor that no file supplied stays on the meta device, with only a line in the log."""
    return [name for name, tensor in module.state_dict().items() if tensor.is_meta]


def refuse_missing(path: Path, name: str, model: Any, reported: Iterable[str] = ()) -> None:
    if missing := sorted({*reported, *unloaded_tensors(model)}):
        raise InputError(
            f"{path} lacks {len(missing)} of the {name}'s tensors, such as {missing[0]}. "
            "Save the whole model, with any adapters merged."
        )


def refuse_unused(path: Path, tensors: Iterable[str]) -> None:
    if unused := sorted(name for name in tensors if not IDLE_TENSOR.search(name)):
        raise InputError(
            f"The model's configuration has no place for {len(unused)} of the tensors in {path}, "
            f"such as {unused[0]}, so another model than the trained one would be audited. Use "
            "the configuration or base that it was trained with, and merge any adapter into it. "
            "If the tensors are only leftovers, save the weights without them."
        )


def is_offloaded(pipeline: Any) -> bool:
    """Group offloading may hook only the innermost layers."""
    layers = (layer for part in modules_of(pipeline).values() for layer in part.modules())
    return any(hasattr(one, "_hf_hook") or hasattr(one, "_diffusers_hook") for one in layers)
