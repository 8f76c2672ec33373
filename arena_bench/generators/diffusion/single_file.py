"""Loads a checkpoint in one file, and proves that each of its tensors reached a model."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.classes import class_of
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.layout import Component
from arena_bench.generators.diffusion.modules import refuse_missing, refuse_unused
from arena_bench.generators.diffusion.weight_files import WeightFile

# What the original trainers save beside the weights, and what `_apply_marks` reads.
_NOT_WEIGHTS = re.compile(
    r"^(betas|alphas_cumprod\w*|sqrt_\w+|log_one_minus\w+|posterior_\w+|logvar|lvlb_weights)$"
    r"|^denoiser\.sigmas$|^first_stage_model\.(loss|model_ema)\.|^model_ema\.(decay|num_updates)$"
    r"|^(v_pred|ztsnr|edm_mean|edm_std|edm_vpred\.sigma_(max|min))$|(^|\.)pos_embed$"
    # SD 2 stops before its text encoder's last layer.
    r"|^cond_stage_model\.model\.transformer\.resblocks\.23\."
)
# So many values at the start of a tensor tell it from every other.
_TELLING_VALUES = 8


def load_single_file(
    checkpoint: Checkpoint, path: Path, others: dict[str, Any], dtype: torch.dtype
) -> dict[str, Any]:
    """`path` has the file's tensors in plain form. Returns the parts that they change."""
    file, denoiser = checkpoint.single_file, checkpoint.in_single_file[0]
    assert file is not None
    # With a local `config`, diffusers neither guesses the architecture nor asks the hub.
    options = {
        "config": str(checkpoint.base.folder),
        "dtype": dtype,
        "local_files_only": True,
        "extract_ema": checkpoint.ema,
    }
    with refusing(
        f"{file.path} lacks tensors of {checkpoint.base.label}, or has another architecture",
        "Name the model that it was trained from with --arena-base, or export it again.",
    ):
        if checkpoint.in_single_file == [denoiser]:
            model_class = class_of(checkpoint.components[denoiser])
            models = {
                denoiser: model_class.from_single_file(str(path), subfolder=denoiser, **options)
            }
        else:
            pipeline_class = class_of(Component("diffusers", checkpoint.class_name))
            pipeline = pipeline_class.from_single_file(str(path), **options, **others)
            models = {name: getattr(pipeline, name) for name in checkpoint.in_single_file}
    for name, model in models.items():
        refuse_missing(file.path, name, model)
    tensors = load_file(path)
    other_set = "model.diffusion_model." if checkpoint.ema else "model_ema."
    weights = {
        key: tensor
        for key, tensor in tensors.items()
        if not (key.startswith(other_set) or _NOT_WEIGHTS.search(key))
    }
    refuse_unused(file.path, left_out(weights, models.values(), dtype))
    return models | _apply_marks(file, tensors, others | models)


def left_out(
    tensors: Mapping[str, torch.Tensor], models: Iterable[Any], dtype: torch.dtype
) -> Iterator[str]:
    """The tensors whose first values are in no model.

    Conversion renames, splits, reorders and transposes tensors, and reports none that it drops.
    """
    loaded = [tensor for model in models for tensor in model.state_dict().values()]
    starts = {_as_bytes(tensor.flatten()[:_TELLING_VALUES]) for tensor in loaded}
    within: bytes | None = None
    for key, tensor in tensors.items():
        start = tensor.flatten()[:_TELLING_VALUES]
        # Some layers stay in float32, whatever the dtype.
        forms = {_as_bytes(start.to(dtype)), _as_bytes(start)}
        if forms.isdisjoint(starts):
            within = within or b"".join(map(_as_bytes, _row_and_column_starts(loaded)))
            if not any(form in within for form in forms):
                yield key


def _row_and_column_starts(tensors: Iterable[torch.Tensor]) -> Iterator[torch.Tensor]:
    for tensor in tensors:
        if tensor.ndim < 2:
            yield tensor
        else:
            yield from (
                tensor.flatten(1)[:, :_TELLING_VALUES],
                tensor.flatten(1)[:_TELLING_VALUES, 0],
            )


def _as_bytes(values: torch.Tensor) -> bytes:
    return values.float().numpy().tobytes()


def _apply_marks(
    file: WeightFile, tensors: Mapping[str, torch.Tensor], parts: Mapping[str, Any]
) -> dict[str, Any]:
    """Trainers say in these ways how a model is sampled, and diffusers reads none of them."""
    changes: dict[str, object] = {}
    predicts_v = file.metadata.get("modelspec.prediction_type") == "v"
    if predicts_v or file.has("v_pred", "edm_vpred."):
        changes["prediction_type"] = "v_prediction"
    if "ztsnr" in tensors:
        changes["rescale_betas_zero_snr"] = True
    for bound in ("sigma_max", "sigma_min"):
        if f"edm_vpred.{bound}" in tensors:
            changes[bound] = float(tensors[f"edm_vpred.{bound}"])
    for moment in ("mean", "std"):
        if f"edm_{moment}" in tensors:
            values = tensors[f"edm_{moment}"].flatten().tolist()
            parts["vae"].register_to_config(**{f"latents_{moment}": values})
    scheduler = parts["scheduler"]
    return {"scheduler": scheduler.from_config(scheduler.config, **changes)} if changes else {}
