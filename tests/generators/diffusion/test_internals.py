"""Private names that we only look for, so that a change in a library would raise no error."""

import diffusers
import torch
from diffusers.hooks import apply_group_offloading

from arena_bench.generators.diffusion.modules import is_offloaded
from arena_bench.generators.diffusion.opening import borrow_pipeline
from arena_bench.generators.diffusion.setting_mistakes import mistakes_in
from tests.generators.diffusion.rendering import settings_for
from tests.support.tiny_pipelines import build_pipeline


def test_a_denoiser_declares_the_blocks_to_compile():
    assert "FluxTransformerBlock" in diffusers.FluxTransformer2DModel._repeated_blocks


def test_a_pipeline_that_lowers_its_prompts_case_has_a_method_for_it():
    pipeline = build_pipeline("sana")
    assert pipeline._text_preprocessing(" A Boat ") == ["a boat"]
    assert not hasattr(diffusers.StableDiffusionPipeline, "_text_preprocessing")


def test_group_offloading_is_seen():
    pipeline = build_pipeline("sd")
    assert not is_offloaded(pipeline)
    apply_group_offloading(pipeline.unet, torch.device("cpu"), offload_type="leaf_level")
    assert is_offloaded(pipeline)


def test_a_compiled_model_has_the_fingerprint_of_its_weights():
    pipeline = build_pipeline("sd")
    before = borrow_pipeline(pipeline, settings_for()).identity.weights["unet"]
    pipeline.unet = torch.compile(pipeline.unet, backend="eager")
    assert borrow_pipeline(pipeline, settings_for()).identity.weights["unet"] == before


def test_every_scheduler_is_known_without_importing_diffusers():
    names = [name for name in dir(diffusers) if name.endswith("Scheduler")]
    assert "DDIMScheduler" in names
    assert [name for name in names if any(mistakes_in(settings_for(scheduler=name)))] == []
