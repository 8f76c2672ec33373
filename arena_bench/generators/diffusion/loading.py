"""Loads a checkpoint strictly: every tensor comes from a file that was hashed, and is used."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from safetensors.torch import save_file

from arena_bench.devices import choose_device
from arena_bench.errors import Problems, RunError
from arena_bench.generators.diffusion.adapters.merging import apply_adapter
from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.classes import class_of
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.families import Family, family_of
from arena_bench.generators.diffusion.introspection import defaults_of
from arena_bench.generators.diffusion.layout import UNUSED_PARTS, Component
from arena_bench.generators.diffusion.modules import modules_of, refuse_missing, refuse_unused
from arena_bench.generators.diffusion.plain_tensors import read_plain
from arena_bench.generators.diffusion.quiet import no_loading_bars
from arena_bench.generators.diffusion.single_file import load_single_file
from arena_bench.generators.diffusion.weight_files import WeightFile, refuse_other_quantisation
from arena_bench.settings import Settings

_COPY_AGAIN = "Save or copy the model again."


def load_pipeline(checkpoint: Checkpoint, settings: Settings, dtype: str) -> Any:
    """The pipeline on its device, with no further use of its files."""
    device = torch.device(choose_device(settings.device))
    family = family_of(checkpoint.class_name)
    dtypes = {name: dtype_for(name, family, dtype) for name in checkpoint.components}
    with TemporaryDirectory(prefix="arena-weights-") as scratch:
        # New layers are filled from the global generator before their weights are read.
        with no_loading_bars(), torch.random.fork_rng(devices=[]):
            pipeline = _assemble(checkpoint, dtypes, Path(scratch))
            for adapter in checkpoint.adapters:
                apply_adapter(adapter, type(pipeline), modules_of(pipeline))
        _place(pipeline, device, "none" if device.type == "cpu" else settings.offload)
    return pipeline


def dtype_for(part: str, family: Family, name: str) -> torch.dtype:
    if name == "float16" and part in family.never_float16:
        name = "bfloat16"
    dtype: torch.dtype = getattr(torch, name)
    return dtype


def _assemble(checkpoint: Checkpoint, dtypes: dict[str, torch.dtype], scratch: Path) -> Any:
    pipeline_class = class_of(Component("diffusers", checkpoint.class_name))
    accepted = defaults_of(pipeline_class.__init__)
    parts: dict[str, Any] = {name: None for name in UNUSED_PARTS if name in accepted}
    if "add_watermarker" in accepted:
        parts["add_watermarker"] = False
    problems = Problems()
    for name, component in checkpoint.components.items():
        with problems.gather():
            if not component.has_weights:
                parts[name] = load_weightless(checkpoint, name)
            elif name not in checkpoint.in_single_file:
                parts[name] = _load_model(checkpoint, name, dtypes[name], scratch / name)
    problems.raise_any()
    if file := checkpoint.single_file:
        path, dtype = file.path, dtypes[checkpoint.in_single_file[0]]
        if not file.is_plain:
            path = _plain_copy([file], dtype, scratch / file.path.name)
        parts |= load_single_file(checkpoint, path, parts, dtype)
    with refusing(f"{checkpoint.base.label} is not a usable pipeline", _COPY_AGAIN):
        return pipeline_class.from_pretrained(checkpoint.base.folder, **parts)


def load_weightless(checkpoint: Checkpoint, name: str) -> Any:
    component, folder = checkpoint.components[name], checkpoint.parts[name].folder
    with refusing(f"{folder} cannot be loaded as a {component.class_name}", _COPY_AGAIN):
        return class_of(component).from_pretrained(folder, local_files_only=True)


def _load_model(checkpoint: Checkpoint, name: str, dtype: torch.dtype, scratch: Path) -> Any:
    component, part = checkpoint.components[name], checkpoint.parts[name]
    model_class, folder, variant = class_of(component), part.folder, part.variant
    if not checkpoint.is_plain(name):
        stem = "diffusion_pytorch_model" if hasattr(model_class, "load_config") else "model"
        _plain_copy(checkpoint.weights_of(name), dtype, scratch / f"{stem}.safetensors")
        shutil.copy(folder / "config.json", scratch)
        folder, variant = scratch, None
    with refusing(f"{part.folder} cannot be loaded as a {component.class_name}", _COPY_AGAIN):
        model, found = model_class.from_pretrained(
            folder,
            dtype=dtype,
            variant=variant,
            use_safetensors=True,
            local_files_only=True,
            output_loading_info=True,
        )
    if found["unexpected_keys"]:
        for file in checkpoint.weights_of(name):
            refuse_other_quantisation(file)
    refuse_missing(part.folder, name, model, found["missing_keys"])
    refuse_unused(part.folder, found["unexpected_keys"])
    return model


def _plain_copy(files: Iterable[WeightFile], dtype: torch.dtype, path: Path) -> Path:
    """The libraries load from files alone, and know neither wrapped names nor fp8 scales."""
    tensors = read_plain([file.path for file in files], dtype)
    with refusing(f"{path} cannot be written", "Set TMPDIR to a folder with room for the model."):
        path.parent.mkdir(exist_ok=True)
        save_file(tensors, path, {"format": "pt"})
    return path


def _place(pipeline: Any, device: torch.device, offload: str) -> None:
    if offload == "none":
        try:
            pipeline.to(device)
        except torch.OutOfMemoryError:
            raise RunError(
                f"The model does not fit on {device}. Set `offload` to model, or to sequential."
            ) from None
    # Weights left on the CPU still map their files, and would change if those were overwritten.
    for module in modules_of(pipeline).values():
        for tensor in (*module.parameters(), *module.buffers()):
            if tensor.is_cpu:
                tensor.data = tensor.data.clone()
    if offload == "model":
        pipeline.enable_model_cpu_offload(device=device)
    elif offload == "sequential":
        pipeline.enable_sequential_cpu_offload(device=device)
