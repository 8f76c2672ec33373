"""A pipeline that belongs to the caller, such as one in a training loop."""

import copy
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from arena_bench.errors import InputError
from arena_bench.files import digest_of
from arena_bench.generators.base import Identity
from arena_bench.generators.diffusion.families import generation_of
from arena_bench.generators.diffusion.generator import DiffusionGenerator
from arena_bench.generators.diffusion.keys import fingerprint_of, former_key
from arena_bench.generators.diffusion.layout import UNUSED_PARTS
from arena_bench.generators.diffusion.modules import denoiser_of, modules_of, unloaded_tensors
from arena_bench.generators.diffusion.setting_mistakes import mistakes_in
from arena_bench.generators.diffusion.traits import Traits, names_in, with_defaults
from arena_bench.settings import Settings

_NO_EFFECT_ON_PIXELS = ("training", "gradient_checkpointing", "name_or_path")


class InMemoryGenerator(DiffusionGenerator):
    borrowed = True

    def __init__(self, pipeline: Any, settings: Settings) -> None:
        from diffusers import DiffusionPipeline

        if not isinstance(pipeline, DiffusionPipeline):
            raise InputError(f"A diffusers pipeline is needed, not a {type(pipeline).__name__}.")
        if settings.lora or settings.lora_scale != Settings.lora_scale:
            raise InputError("`lora` would change your pipeline. Load the LoRA into it yourself.")
        if mistakes := list(mistakes_in(settings)):
            raise InputError(*mistakes)
        dtype = str(denoiser_of(pipeline).dtype).removeprefix("torch.")
        if settings.dtype not in ("auto", dtype):
            raise InputError(
                f"`dtype` is {settings.dtype}, but the pipeline is in {dtype} and is run as it is. "
                "Convert it yourself, or set `dtype` to auto."
            )
        traits = traits_of(pipeline)
        filled = with_defaults(traits, settings)
        identity = _identify(pipeline, traits, settings, filled, dtype)
        super().__init__(identity, traits.family, filled, [])
        self._pipeline = pipeline
        if self.identity.fingerprint is None:
            self._notes.append(
                "The pipeline's weights are offloaded and cannot be hashed, so its images are "
                "not reused in a later run."
            )

    def _pipeline_class(self) -> Any:
        return type(self._pipeline)

    def _load_tokenizers(self) -> list[Any]:
        return list(_copy_tokenizers(self._pipeline).values())

    def _load_pipeline(self) -> Any:
        # A call leaves its padding and truncation set in a tokenizer.
        pipeline = copy.copy(self._pipeline)
        vars(pipeline).update(_copy_tokenizers(pipeline))
        return pipeline


def _copy_tokenizers(pipeline: Any) -> dict[str, Any]:
    return {
        name: copy.deepcopy(part)
        for name, part in pipeline.components.items()
        if name.startswith("tokenizer") and part is not None
    }


def traits_of(pipeline: Any) -> Traits:
    scheduler = pipeline.scheduler
    configs = (pipeline.config, _public(denoiser_of(pipeline).config), scheduler.config)
    names = names_in(pipeline.name_or_path) if pipeline.name_or_path else []
    return Traits(type(pipeline).__name__, *configs, type(scheduler).__name__, tuple(names))


def _identify(
    pipeline: Any, traits: Traits, asked: Settings, settings: Settings, dtype: str
) -> Identity:
    generation = generation_of(settings)
    if any(unloaded_tensors(module) for module in modules_of(pipeline).values()):
        return Identity(None, {}, generation)
    weights = {
        name: _digest_part(part)
        for name, part in pipeline.components.items()
        if part is not None and name not in UNUSED_PARTS
    }
    options = {k: v for k, v in _public(pipeline.config).items() if k not in pipeline.components}
    options.pop("requires_safety_checker", None)
    contents = (traits.class_name, options, weights)
    former = former_key(contents, traits.family, asked, settings, dtype)
    return Identity(fingerprint_of(contents, settings, dtype), weights, generation, former=former)


def _digest_part(part: Any) -> str:
    part = getattr(part, "_orig_mod", part)
    described: list[object] = [type(part).__name__, _public(getattr(part, "config", {}))]
    if isinstance(part, torch.nn.Module):
        tensors = dict(part.state_dict())
        with ThreadPoolExecutor(8) as pool:
            described.append(dict(zip(tensors, pool.map(_digest, tensors.values()), strict=True)))
        # Adapters' scales and switches, tiling and FreeU live in plain attributes of layers.
        described.append([_plain_attributes(layer) for layer in part.modules()])
    elif hasattr(part, "backend_tokenizer"):
        rules = json.loads(part.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
        described += [rules, part.model_max_length, part.pad_token_id]
    elif hasattr(part, "get_vocab"):
        described += [part.get_vocab(), part.model_max_length, part.pad_token_id]
    return digest_of(*described)


def _digest(tensor: torch.Tensor) -> str:
    content = tensor.detach().cpu().contiguous().flatten().view(torch.uint8).numpy()
    return digest_of(str(tensor.dtype), tensor.shape, hashlib.sha256(content.data).hexdigest())


def _public(config: Any) -> dict[str, Any]:
    values = config.to_dict() if hasattr(config, "to_dict") else config
    public = {key: value for key, value in values.items() if not key.startswith("_")}
    plain: dict[str, Any] = json.loads(json.dumps(public, default=str))
    return plain


def _plain_attributes(layer: torch.nn.Module) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(layer).items()
        if name not in _NO_EFFECT_ON_PIXELS and _is_plain(value)
        if not name.startswith("_") or "adapter" in name
    }


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bool | int | float | str)
