"""Turns the generation settings into a scheduler and the arguments of a pipeline's call."""

import copy
from dataclasses import dataclass
from typing import Any

import diffusers
import torch

from arena_bench.errors import InputError, Problems
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.families import Family
from arena_bench.generators.diffusion.introspection import defaults_of
from arena_bench.generators.diffusion.modules import denoiser_of
from arena_bench.settings import Settings


def _arguments_by_setting(family: Family) -> dict[str, str]:
    named = {"steps": "num_inference_steps", "guidance": family.guidance_argument}
    return named | {name: name for name in ("width", "height", "negative_prompt")}


@dataclass(frozen=True)
class Sampling:
    arguments: dict[str, Any]
    # The area that is denoised, which binning can make larger than the image.
    pixels: int
    notes: list[str]


def check_settings(pipeline_class: Any, family: Family, settings: Settings) -> None:
    """What can be refused before any weights are read."""
    name, accepted = pipeline_class.__name__, defaults_of(pipeline_class.__call__)
    if not {"prompt", "generator", "output_type"} <= accepted.keys() or "num_frames" in accepted:
        raise InputError(f"{name} is not a text-to-image pipeline. Name a model that is.")
    problems = Problems()
    for setting, argument in _arguments_by_setting(family).items():
        if getattr(settings, setting) is not None and argument not in accepted:
            problems.add(f"{name} makes no use of `{setting}`. Unset it.")
    problems.raise_any()


def choose_scheduler(own: Any, settings: Settings) -> Any:
    """A scheduler that nothing else steps, and that is known to suit the model."""
    if settings.scheduler in (None, type(own).__name__):
        scheduler = copy.deepcopy(own)
    else:
        unfit = f"{settings.scheduler} cannot stand in for this model's {type(own).__name__}"
        with refusing(unfit, "Choose another scheduler, or unset it."):
            scheduler = getattr(diffusers, str(settings.scheduler)).from_config(own.config)
            if _is_flow(scheduler) != _is_flow(own):
                raise ValueError("only one of them is for flow matching")
            _try_one_step(copy.deepcopy(scheduler), settings.steps or 2)
    if hasattr(scheduler, "noise_sampler"):
        raise InputError(
            f"{type(scheduler).__name__} draws noise that an image's seed does not decide. "
            "Set `scheduler` to another, such as DPMSolverMultistepScheduler."
        )
    return scheduler


def _is_flow(scheduler: Any) -> bool:
    predicts_flow = scheduler.config.get("prediction_type") == "flow_prediction"
    return predicts_flow or "FlowMatch" in type(scheduler).__name__


def _try_one_step(scheduler: Any, steps: int) -> None:
    """Schedulers report a prediction type that they lack only when they step."""
    shift = {"mu": 1.0} if scheduler.config.get("use_dynamic_shifting") else {}
    scheduler.set_timesteps(steps, **shift)
    sample = torch.ones(1, 4, 2, 2)
    noise = {"generator": torch.Generator()} if "generator" in defaults_of(scheduler.step) else {}
    scheduler.step(sample, scheduler.timesteps[0], sample, **noise)


def sampling_for(pipeline: Any, family: Family, settings: Settings) -> Sampling:
    arguments = {
        argument: value
        for setting, argument in _arguments_by_setting(family).items()
        if (value := getattr(settings, setting)) is not None
    }
    # SANA-Sprint's default for this fits two steps, and no other number.
    if "intermediate_timesteps" in defaults_of(pipeline.__call__) and settings.steps != 2:
        arguments["intermediate_timesteps"] = None
    if not family.embeddings:
        return Sampling(arguments, (settings.width or 1024) * (settings.height or 1024), [])
    # Both sides are always given: SD ignores a lone one, and SANA assumes 1024 for any model.
    sample_size = getattr(pipeline, "default_sample_size", None)
    sample_size = sample_size or denoiser_of(pipeline).config.sample_size
    sides = [sample_size] * 2 if isinstance(sample_size, int) else sample_size
    own_height, own_width = (side * pipeline.vae_scale_factor for side in sides)
    width = arguments.setdefault("width", own_width)
    height = arguments.setdefault("height", own_height)
    binned = family.bins.get(sides[0]) == own_height
    if family.bins:
        arguments["use_resolution_binning"] = binned
    notes = []
    if binned and (width, height) != (own_width, own_height):
        notes.append(
            f"{type(pipeline).__name__} renders at about {own_width}×{own_height} px and resizes "
            f"the result to {width}×{height}, so this size is no faster."
        )
    return Sampling(arguments, own_width * own_height if binned else width * height, notes)
