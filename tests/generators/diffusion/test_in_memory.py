import random

import accelerate
import peft
import pytest
import torch

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.opening import borrow_pipeline
from tests.generators.diffusion.rendering import SHOTS, gap, plain, run, settings_for
from tests.support.tiny_pipelines import build_pipeline


def state_of(pipeline):
    models = [part for part in pipeline.components.values() if isinstance(part, torch.nn.Module)]
    layers = [layer for model in models for layer in model.modules()]
    weights = [weight for model in models for weight in model.parameters()]
    return {
        "attributes": {name: id(value) for name, value in vars(pipeline).items()},
        "scheduler": {name: id(value) for name, value in vars(pipeline.scheduler).items()},
        "tokenizer": pipeline.tokenizer.backend_tokenizer.to_str(),
        "bars": dict(pipeline._progress_bar_config),
        "layers": [
            (layer.training, vars(layer).keys() & {"forward", "decode"}) for layer in layers
        ],
        "hooks": [id(getattr(layer, "_hf_hook", None)) for layer in layers],
        "weights": [(w.data_ptr(), w.stride(), w.dtype, w.requires_grad) for w in weights],
        "random": (torch.get_rng_state().tolist(), random.getstate()),
    }


def fingerprint(pipeline, **options):
    return borrow_pipeline(pipeline, settings_for(**options)).identity.fingerprint


def censor(*_, **__):
    raise AssertionError("the image was censored or marked")


@pytest.mark.parametrize(("family", "mark"), [("sd", "safety_checker"), ("sdxl", "watermark")])
def test_a_training_pipeline_is_run_for_inference_and_left_as_found(family, mark):
    pipeline = build_pipeline(family)
    expected = plain(build_pipeline(family), SHOTS)
    vars(pipeline)[mark] = censor
    pipeline.set_progress_bar_config(desc="theirs")
    pipeline.unet.train().mid_block.eval()
    pipeline.unet.down_blocks[0].resnets[0].dropout.p = 0.5
    before, identity = state_of(pipeline), fingerprint(pipeline)
    assert gap(run(borrow_pipeline(pipeline, settings_for())), expected) <= 1
    run(borrow_pipeline(pipeline, settings_for(scheduler="DDIMScheduler")), SHOTS[:1])
    assert state_of(pipeline) == before
    assert fingerprint(pipeline) == identity


def test_the_owners_offload_hooks_stay():
    pipeline = build_pipeline("sd")
    pipeline.enable_model_cpu_offload(device="cpu")
    before = state_of(pipeline)
    images = run(borrow_pipeline(pipeline, settings_for(batch_size=2)))
    assert state_of(pipeline) | {"weights": "moved"} == before | {"weights": "moved"}
    assert gap(images, plain(pipeline, SHOTS)) <= 1


def test_weights_that_cannot_be_read_get_no_fingerprint():
    pipeline = build_pipeline("sd")
    for model in (pipeline.text_encoder, pipeline.unet, pipeline.vae):
        accelerate.cpu_offload(model, torch.device("cpu"))
    generator = borrow_pipeline(pipeline, settings_for())
    assert generator.identity.fingerprint is None
    assert "not reused" in generator.notes()[0]
    assert gap(run(generator, SHOTS[:1]), plain(build_pipeline("sd"))) <= 1


@pytest.mark.parametrize("family", ["sd", "sdxl", "sana"])
def test_mixed_precision_training_needs_no_autocast(family):
    pipeline = build_pipeline(family)
    for name in pipeline.components.keys() & {"text_encoder", "text_encoder_2", "vae"}:
        getattr(pipeline, name).to(torch.bfloat16)
    images = run(borrow_pipeline(pipeline, settings_for()), SHOTS[:1])
    assert gap(images, plain(build_pipeline(family))) <= 16
    assert pipeline.vae.dtype == torch.bfloat16


def test_the_fingerprint_follows_what_changes_pixels_and_nothing_else():
    pipeline = build_pipeline("sd")
    seen = [fingerprint(pipeline)]
    plain(pipeline)
    pipeline.unet.train().enable_gradient_checkpointing()
    assert seen == [fingerprint(pipeline)] == [fingerprint(build_pipeline("sd"))]
    adapter = peft.LoraConfig(r=2, target_modules=["to_q"], init_lora_weights=False)
    for change in (
        lambda: pipeline.unet.conv_in.bias.data.add_(1e-4),
        lambda: pipeline.scheduler.register_to_config(prediction_type="v_prediction"),
        lambda: pipeline.tokenizer.add_tokens("<new>"),
        lambda: pipeline.enable_freeu(0.9, 0.2, 1.2, 1.4),
        lambda: pipeline.unet.add_adapter(adapter),
        lambda: pipeline.set_adapters(["default"], [0.5]),
        pipeline.disable_lora,
    ):
        change()
        seen.append(fingerprint(pipeline))
    seen.append(fingerprint(pipeline, steps=9))
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize("options", [{"lora": "style.safetensors"}, {"dtype": "float16"}])
def test_settings_that_would_change_the_pipeline_are_refused(options):
    with pytest.raises(InputError, match="yourself"):
        borrow_pipeline(build_pipeline("sd"), settings_for(**options))


def test_only_a_pipeline_can_be_borrowed():
    with pytest.raises(InputError, match="not a Linear"):
        borrow_pipeline(torch.nn.Linear(1, 1), settings_for())
