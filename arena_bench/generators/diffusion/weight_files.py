"""What a lone .safetensors file holds, judged from its header."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.layout import pickle_refusal
from arena_bench.generators.diffusion.sources import PICKLE_SUFFIXES

UNQUANTISE = "Audit the weights from before they were quantised, or load it in a py: function."

# What torch.compile, DDP, FSDP and activation checkpointing add to the names of tensors.
_WRAPPER = re.compile(r"(^|(?<=\.))(_orig_mod|module|_(fsdp|checkpoint)_wrapped_module)\.")
FP8_SCALE = re.compile(r"(?<=\.)(scale_weight|weight_scale(_inv)?)$")
# Markers of that format, and the scales of activations, which are not quantised here.
FP8_BOOKKEEPING = re.compile(r"(^|\.)(scaled_fp8|comfy_quant|scale_input|input_scale)$")
_OTHER_QUANTISATION = {
    r"\.(absmax|quant_state\.\w+|SCB)$": "bitsandbytes",
    r"\.weight_scale_2$": "NVFP4",
    r"\.qweight$": "GPTQ, AWQ or SVDQuant",
    r"\.weight\._data$": "Quanto",
}
# Published models carry these, and no text-to-image pipeline computes with them.
IDLE_TENSOR = re.compile(
    r"(^|\.)(position_ids|logit_scale|attn_mask|inv_freq|y_embedding|spiece_model)$"
    r"|(^|\.)(vision_model|visual_projection|lm_head|original_module)\."
    # The first text encoder is read before its projection.
    r"|(^|^cond_stage_model\.\w+\.|(embedders\.0|clip_l)\.transformer\.)text_projection"
)

# The tensor by which diffusers sees each text encoder, after the prefix of all its tensors.
_CLIP = "transformer.text_model.embeddings.position_embedding.weight"
_TEXT_ENCODERS = (
    ("CLIP", 0, "cond_stage_model.", (_CLIP, "model.token_embedding.weight")),
    ("CLIP", 0, "conditioner.embedders.0.", (_CLIP, "model.text_projection")),
    ("CLIP", 1, "conditioner.embedders.1.", ("model.positional_embedding",)),
    ("CLIP", 0, "text_encoders.clip_l.", (_CLIP,)),
    ("CLIP", 1, "text_encoders.clip_g.", (_CLIP,)),
    ("T5", 0, "text_encoders.t5xxl.", ("transformer.shared.weight",)),
)


@dataclass(frozen=True)
class WeightFile:
    path: Path
    keys: frozenset[str]
    metadata: dict[str, str]
    dtypes: frozenset[str]
    # The values in all of its tensors.
    size: int
    # False if its names are wrapped or its weights are scaled, which `keys` do not show.
    is_plain: bool

    def has(self, *prefixes: str) -> bool:
        return any(key.startswith(prefixes) for key in self.keys)

    @property
    def is_edm(self) -> bool:
        return self.has("edm_mean", "edm_std", "edm_vpred.")

    @property
    def has_ema(self) -> bool:
        """By diffusers' own rule. A file without the weights may keep the EMA's counters."""
        return sum(key.startswith("model_ema") for key in self.keys) > 100

    @property
    def usual_base(self) -> str | None:
        """The built-in model with this architecture."""
        if self.has("conditioner.embedders.1.model."):
            return "sdxl"
        return "sd15" if self.has("cond_stage_model.transformer.") else None

    def text_encoders(self) -> list[tuple[str, int]]:
        """Each one in the file, as its kind and its place among a pipeline's of that kind."""
        found = []
        for kind, place, prefix, markers in _TEXT_ENCODERS:
            if not self.has(prefix):
                continue
            # Without the marker, diffusers would quietly take the base's text encoder.
            if not any(prefix + marker in self.keys for marker in markers):
                raise InputError(
                    f"{self.path} lacks tensors of its text encoder, such as "
                    f"{prefix}{markers[0]}. Export the checkpoint again."
                )
            found.append((kind, place))
        return found


def unwrapped(key: str) -> str:
    return _WRAPPER.sub("", key)


def read_header(path: Path) -> WeightFile:
    if path.suffix in PICKLE_SUFFIXES:
        raise pickle_refusal(str(path))
    if path.suffix == ".gguf":
        raise InputError(f"{path} is in the GGUF format, which is not read. {UNQUANTISE}")
    if path.suffix != ".safetensors":
        raise InputError(f"{path} is not a .safetensors file. Name one, or a model's folder.")
    try:
        with safe_open(path, framework="numpy") as file:
            stored = {key: file.get_slice(key) for key in file.keys()}  # noqa: SIM118
            keys = frozenset(map(unwrapped, _without_scales(stored)))
            dtypes = frozenset(tensor.get_dtype() for tensor in stored.values())
            size = sum(math.prod(tensor.get_shape()) for tensor in stored.values())
            return WeightFile(path, keys, file.metadata() or {}, dtypes, size, keys == set(stored))
    except (SafetensorError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as safetensors ({error}). It may be cut short, still being "
            "written, or a Git LFS pointer: copy or download it again."
        ) from None


def _without_scales(keys: Iterable[str]) -> Iterable[str]:
    return (key for key in keys if not (FP8_SCALE.search(key) or FP8_BOOKKEEPING.search(key)))


def refuse_other_quantisation(file: WeightFile) -> None:
    for pattern, name in _OTHER_QUANTISATION.items():
        if shown := min(filter(re.compile(pattern).search, file.keys), default=None):
            raise InputError(
                f"{file.path} is quantised with {name}, as its tensor {shown} shows. {UNQUANTISE}"
            )
