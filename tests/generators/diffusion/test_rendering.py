import logging
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import diffusers
import numpy as np
import pytest
import torch
import transformers

from arena_bench.errors import RunError
from arena_bench.generators.base import Rejected
from arena_bench.generators.diffusion import calling
from arena_bench.generators.diffusion.families import family_of
from arena_bench.generators.diffusion.opening import borrow_pipeline
from arena_bench.generators.diffusion.sampling import sampling_for
from arena_bench.protocol.works import Shot
from tests.generators.diffusion.rendering import (
    SHOTS,
    gap,
    opened,
    ours,
    plain,
    refusal,
    run,
    settings_for,
)
from tests.support.tiny_pipelines import FAMILIES, build_pipeline, clip_tokenizer

PAPER = ("sd", "sdxl", "sana")
SIZE = {"width": 64, "height": 64}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_image_is_the_plain_calls_at_any_batch_size(family, saved):
    size = SIZE if family == "flux" else {}
    guidance = 7.5 if family in PAPER else None
    pipeline = build_pipeline(family)
    expected = plain(pipeline, SHOTS, guidance_scale=guidance, **size)
    for batch_size in (2, None):
        assert gap(ours(saved(family), SHOTS, batch_size=batch_size, **size), expected) <= 1
    other_prompt = [Shot("a zebra", SHOTS[0].seed)]
    assert gap(plain(pipeline, other_prompt, guidance_scale=guidance, **size), expected[:1]) > 4


@pytest.mark.parametrize(
    ("family", "scheduler"),
    [
        ("sd", "DDPMScheduler"),
        ("sdxl", "EulerAncestralDiscreteScheduler"),
        ("sana", "UniPCMultistepScheduler"),
    ],
)
def test_other_schedulers_match_even_when_they_draw_noise(family, scheduler, saved):
    pipeline = build_pipeline(family)
    pipeline.scheduler = getattr(diffusers, scheduler).from_config(pipeline.scheduler.config)
    images = ours(saved(family), SHOTS, scheduler=scheduler, steps=3)
    assert gap(images, plain(pipeline, SHOTS, num_inference_steps=3)) <= 1


def test_a_pipeline_that_gives_its_scheduler_no_generator_still_follows_the_seed():
    pipeline = build_pipeline("sd3")
    pipeline.scheduler = diffusers.FlowMatchEulerDiscreteScheduler(stochastic_sampling=True)
    together = run(borrow_pipeline(pipeline, settings_for(steps=3)))
    alone = run(borrow_pipeline(pipeline, settings_for(steps=3, batch_size=1)))
    assert gap(together, alone) <= 1


@pytest.mark.parametrize(
    ("family", "negative"), [("sd", "blurry"), ("sdxl", ""), ("sdxl", "blurry"), ("sana", "blurry")]
)
def test_negative_prompt(family, negative, saved):
    pipeline = build_pipeline(family)
    images = ours(saved(family), SHOTS[:2], negative_prompt=negative)
    assert gap(images, plain(pipeline, SHOTS[:2], negative_prompt=negative)) <= 1
    assert gap(images[:1], plain(pipeline)) > 4


def test_one_side_alone_and_no_guidance(saved):
    expected = plain(build_pipeline("sd"), width=96, height=64, guidance_scale=0)
    assert gap(ours(saved("sd"), width=96, guidance=0), expected) <= 1


def test_offload_on_the_cpu_is_noted_and_not_applied(saved):
    generator = opened(saved("sd"), offload="sequential")
    run(generator, SHOTS[:1])
    assert generator.runtime()["offload"] == "none"
    assert generator.notes() == ["`offload` has no effect on the CPU."]


def test_a_class_without_a_tuned_path_is_given_text(tmp_path):
    pipeline = diffusers.StableDiffusionPAGPipeline(**build_pipeline("sd").components)
    pipeline.save_pretrained(tmp_path)
    generator = opened(tmp_path, negative_prompt="blurry", batch_size=3)
    assert generator.identity.generation["guidance"] is None
    assert gap(run(generator), plain(pipeline, SHOTS, negative_prompt="blurry")) <= 1


def test_a_folder_saved_for_img2img_is_run_from_text(tmp_path):
    pipeline = build_pipeline("sd")
    diffusers.StableDiffusionImg2ImgPipeline(**pipeline.components).save_pretrained(tmp_path)
    assert gap(ours(tmp_path), plain(pipeline)) <= 1


def test_large_images_are_decoded_in_slices(saved, monkeypatch):
    monkeypatch.setattr(calling, "_DECODED_ON_CPU", 2 * 64 * 64)
    assert gap(ours(saved("sd"), SHOTS), plain(build_pipeline("sd"), SHOTS)) <= 1


def test_a_published_size_keeps_the_pipelines_binning():
    pipeline = build_pipeline("sana")
    pipeline.transformer.register_to_config(sample_size=16)
    pipeline.vae_scale_factor = 32
    family = family_of("SanaPipeline")
    own = sampling_for(pipeline, family, settings_for())
    assert own.arguments.items() >= {"use_resolution_binning": True, "width": 512}.items()
    small = sampling_for(pipeline, family, settings_for(**SIZE))
    assert small.pixels == 512 * 512
    assert "no faster" in small.notes[0]


def test_nan_rejects_only_its_own_image():
    pipeline = build_pipeline("sd")
    pipeline.vae.decoder.register_forward_hook(
        lambda _module, _inputs, pixels: pixels.index_fill(0, torch.tensor([1]), torch.nan)
    )
    images = run(borrow_pipeline(pipeline, settings_for()))
    assert [isinstance(image, Rejected) for image in images] == [False, True, False]
    assert "NaN" in images[1].reason


def test_a_fault_in_the_pipeline_is_a_run_error():
    pipeline = build_pipeline("sd")
    pipeline.unet.register_forward_hook(lambda *_: 1 / 0)
    with pytest.raises(RunError, match="ZeroDivisionError"):
        run(borrow_pipeline(pipeline, settings_for()))


def test_a_model_saved_in_half_precision_is_not_left_mixed(tmp_path):
    pipeline = build_pipeline("sd").to(torch.float16)
    pipeline.save_pretrained(tmp_path, variant="fp16")
    generator = opened(tmp_path)
    assert gap(run(generator, SHOTS[:1]), plain(pipeline.to(torch.float32))) <= 1
    assert (generator.identity.generation["dtype"], generator.runtime()["dtype"]) == (
        "auto",
        "float32",
    )


@pytest.mark.parametrize(("family", "dtype"), [("sdxl", "float16"), ("pixart", "bfloat16")])
def test_a_worker_thread_makes_no_noise_and_leaves_no_state(family, dtype, saved, capfd, caplog):
    folder = saved(family)
    capfd.readouterr()
    loggers = [diffusers.utils.logging.get_logger(), transformers.utils.logging.get_logger()]

    def state():
        return (
            [(logger.level, [list(h.filters) for h in logger.handlers]) for logger in loggers],
            diffusers.utils.logging.is_progress_bar_enabled(),
            list(warnings.filters),
            torch.get_rng_state().tolist(),
        )

    caplog.clear()
    caplog.handler.setLevel(logging.WARNING)
    loggers[0].addHandler(caplog.handler)
    try:
        with warnings.catch_warnings(record=True) as caught, ThreadPoolExecutor(1) as thread:
            warnings.simplefilter("always")
            before = state()
            (image,) = thread.submit(ours, folder, dtype=dtype).result()
            assert state() == before
    finally:
        loggers[0].removeHandler(caplog.handler)
    assert np.std(image) > 5
    assert (caught, caplog.records, tuple(capfd.readouterr())) == ([], [], ("", ""))


def test_no_warning_escapes_when_a_new_case_resets_the_filters_mid_batch(recwarn):
    pipeline = build_pipeline("sdxl").to(torch.float16)
    pipeline.text_encoder.register_forward_hook(lambda *_: warnings.simplefilter("always"))
    recwarn.clear()
    run(borrow_pipeline(pipeline, settings_for()), SHOTS[:1])
    assert recwarn.list == []


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("sd", {"scheduler": "EulerDiscrete"}, "Did you mean 'EulerDiscreteScheduler'"),
        ("sd", {"scheduler": "euler"}, "Did you mean 'EulerDiscreteScheduler'"),
        ("sd", {"scheduler": "FlowMatchEulerDiscreteScheduler"}, "flow matching"),
        ("sana", {"scheduler": "DDIMScheduler"}, "cannot stand in"),
        ("sd", {"width": 100, "height": 100}, "2 problems"),
        ("sana", {"width": 80}, "multiple of 32"),
        ("flux", {"negative_prompt": "blurry"}, "no use of `negative_prompt`"),
        ("sd", {"negative_prompt": "a " * 300}, "46 tokens over"),
        ("sd", {"device": "cuda:99"}, "cannot be used"),
    ],
)
def test_settings_that_cannot_work_are_refused(family, options, message, saved):
    assert message in refusal(saved(family), **options)


@pytest.mark.parametrize("family", ["sd", "sana", "pixart"])
def test_spare_tokens_run_out_just_where_the_pipeline_starts_to_cut(family, saved):
    generator, pipeline = opened(saved(family)), build_pipeline(family)
    (room,) = generator.spare_tokens(["A"])
    fits, too_long = "A" + " A" * room, "A" + " A" * (room + 1)
    assert generator.spare_tokens([fits, too_long]) == [0, -1]
    seen = []
    pipeline.text_encoder.register_forward_pre_hook(lambda _, ids: seen.append(ids[0].tolist()))
    shots = [Shot(prompt, 0) for prompt in (fits[:-2], fits, too_long)]
    plain(pipeline, shots, guidance_scale=1)
    assert seen[0] != seen[1] == seen[2]


def test_spare_tokens_are_the_least_of_any_tokenizer_and_need_no_weights(saved, tmp_path):
    folder = shutil.copytree(saved("sdxl"), tmp_path / "model")
    clip_tokenizer(10).save_pretrained(folder / "tokenizer_2")
    generator = opened(folder)
    for weights in folder.glob("*/*.safetensors"):
        weights.unlink()
    assert generator.spare_tokens(["a", "a " * 8, "a " * 9]) == [7, 0, -1]
    assert generator.spare_tokens([]) == []


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize(
    ("compiled", "offload"),
    [(False, "none"), (True, "none"), (None, "model"), (None, "sequential")],
)
@pytest.mark.parametrize("family", PAPER)
def test_cuda_agrees_with_the_plain_call_there(family, compiled, offload, saved):
    generator = opened(
        saved(family), device="cuda", compile=compiled, offload=offload, batch_size=2
    )
    images = run(generator)
    dtype = getattr(torch, generator.runtime()["dtype"])
    expected = plain(build_pipeline(family).to("cuda", dtype), SHOTS)
    assert np.abs(np.stack(images).astype(int) - np.stack(expected)).mean() < 3
    assert generator.runtime()["compiled"] == ("yes" if compiled else "no")
