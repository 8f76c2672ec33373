"""Whole models whose tensors are stored in some other way than `save_pretrained` would."""

import shutil

import diffusers
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from arena_bench.generators.diffusion import sources
from arena_bench.generators.diffusion.single_file import left_out
from tests.generators.diffusion.original_layout import original_tensors
from tests.generators.diffusion.rendering import edit_json, gap, opened, ours, plain, refusal
from tests.support.tiny_pipelines import build_pipeline

UNET = "unet/diffusion_pytorch_model.safetensors"


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved("sdxl"), tmp_path / "model")


@pytest.fixture
def single(tmp_path):
    def write(tensors):
        save_file(tensors, tmp_path / "merged.safetensors")
        return tmp_path / "merged.safetensors"

    return write


def scaled(tensors, name, by_row=False):
    """As fp8 with scales, and the tensors that those stand for."""
    stored, meant = dict(tensors), dict(tensors)
    for key, tensor in tensors.items():
        if tensor.ndim == 2 and "transformer_blocks" in key:
            scale = (tensor.abs().amax(1, keepdim=True) if by_row else tensor.abs().max()) / 448
            stored[key] = (tensor / scale).to(torch.float8_e4m3fn)
            stored[key.removesuffix("weight") + name] = scale
            stored[key.removesuffix("weight") + "input_scale"] = torch.tensor(0.3)
            meant[key] = stored[key].float() * scale
    return stored, meant


@pytest.mark.parametrize(("name", "by_row"), [("scale_weight", False), ("weight_scale", True)])
def test_scaled_fp8_in_a_folder_a_single_file_and_a_bare_unet(name, by_row, folder, single, saved):
    pipeline, base = build_pipeline("sdxl"), str(saved("sdxl"))
    whole = scaled(original_tensors(pipeline), name, by_row)[0]
    whole["model.diffusion_model.scaled_fp8"] = torch.zeros(2).to(torch.float8_e4m3fn)
    from_file = ours(single(whole), base=base)
    stored, meant = scaled(pipeline.unet.state_dict(), name, by_row)
    save_file(stored, folder / UNET)
    bare = ours(single(stored), base=base)
    pipeline.unet.load_state_dict(meant)
    assert gap([*from_file, *ours(folder), *bare], plain(pipeline) * 3) <= 1
    assert opened(folder).identity.former is None


@pytest.mark.parametrize(
    ("tensor", "values", "named"),
    [
        ("weight_scale", torch.ones(2, 2), "another way than fp8"),
        ("weight.absmax", torch.ones(4), "bitsandbytes"),
        ("weight_scale_2", torch.ones(1), "NVFP4"),
    ],
)
def test_other_quantisation_is_named(tensor, values, named, folder, single, saved):
    tensors = load_file(folder / UNET) | {f"time_embedding.linear_1.{tensor}": values}
    assert named in refusal(single(tensors), base=str(saved("sdxl")))
    (folder / UNET).unlink()
    save_file(tensors, folder / UNET)
    assert named in refusal(folder)


@pytest.mark.parametrize("prefix", ["_orig_mod.", "module.", "module._orig_mod."])
def test_names_that_a_wrapper_prefixed(prefix, folder, single, saved):
    trained, base = build_pipeline("sdxl"), str(saved("sdxl"))
    trained.unet = build_pipeline("sdxl", 1).unet
    wrapped = {prefix + key: tensor for key, tensor in trained.unet.state_dict().items()}
    save_file(wrapped, folder / UNET)
    text = {prefix + key: tensor for key, tensor in trained.text_encoder.state_dict().items()}
    save_file(text, folder / "text_encoder/model.safetensors")
    images = [*ours(folder), *ours(single(wrapped), base=base)]
    inner = "model.diffusion_model."
    whole = {k.replace(inner, inner + prefix): t for k, t in original_tensors(trained).items()}
    assert gap([*images, *ours(single(whole), base=base)], plain(trained) * 3) <= 1


def test_a_whole_denoiser_of_a_class_with_no_single_file_loader(single, saved):
    pipeline = build_pipeline("pixart")
    pipeline.transformer = build_pipeline("pixart", 1).transformer
    images = ours(
        single(pipeline.transformer.state_dict()), base=str(saved("pixart")), guidance=7.5
    )
    assert gap(images, plain(pipeline)) <= 1


def test_a_folder_with_a_tensor_that_has_no_place_is_refused(folder, saved):
    tensors = load_file(saved("sdxl") / UNET)
    save_file(tensors | {"caption_projection.y_embedding": torch.ones(3)}, folder / UNET)
    assert gap(ours(folder), plain(build_pipeline("sdxl"))) <= 1
    save_file(tensors | {"mid_block.gate.weight": torch.ones(3)}, folder / UNET)
    assert "such as mid_block.gate.weight" in refusal(folder)


@pytest.mark.parametrize(
    "name",
    [
        "model.diffusion_model.middle_block.1.transformer_blocks.1.attn1.to_q.weight",
        "model.diffusion_model.out.2.lora_down.weight",
        "conditioner.embedders.1.model.extra.weight",
        "first_stage_model.decoder.gain",
        "control_model.zero_convs.0.0.weight",
    ],
)
def test_a_single_file_with_a_tensor_that_conversion_drops_is_refused(name, single, saved):
    tensors = original_tensors(build_pipeline("sdxl")) | {name: torch.rand(16, 16)}
    assert f"such as {name}" in refusal(single(tensors), base=str(saved("sdxl")))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_what_the_original_trainers_save_beside_the_weights_is_passed_over(dtype, single, saved):
    pipeline = build_pipeline("sd")
    text = "cond_stage_model.transformer."
    names = ["betas", "sqrt_recipm1_alphas_cumprod", "model_ema.decay", f"{text}logit_scale"]
    names += [f"{text}text_model.embeddings.position_ids", f"{text}text_projection.weight"]
    file = single(original_tensors(pipeline) | {name: torch.rand(9) for name in names})
    images = ours(file, base=str(saved("sd")), dtype=dtype)
    assert gap(images, ours(saved("sd"), dtype=dtype)) <= 1


def test_a_tensor_that_was_split_reordered_or_transposed_is_not_left_out():
    model = torch.nn.Linear(16, 24)
    weight, bias = model.weight.data, model.bias.data
    tensors = {
        "fused": torch.cat([weight, -weight]),
        "swapped": weight.roll(12, 0),
        "swapped bias": bias.roll(12),
        "transposed": weight.T,
        "scale": torch.tensor(0.02),
        "other": weight + 0.01,
    }
    assert list(left_out(tensors, [model], torch.float32)) == ["scale", "other"]


def test_an_edm_file_needs_an_edm_base_and_brings_its_latents_statistics(folder, single, saved):
    pipeline = build_pipeline("sdxl")
    mean, spread = torch.linspace(-1, 1, 4), torch.full((4,), 5.0)
    marks = {"edm_mean": mean.view(1, 4, 1, 1), "edm_std": spread.view(1, 4, 1, 1)}
    file = single(original_tensors(pipeline) | marks)
    assert "trained with EDM" in refusal(file, base=str(saved("sdxl")))
    pipeline.scheduler = diffusers.EDMEulerScheduler()
    pipeline.scheduler.save_pretrained(folder / "scheduler")
    edit_json(folder / "model_index.json", scheduler=["diffusers", "EDMEulerScheduler"])
    unmarked = plain(pipeline)
    pipeline.vae.register_to_config(latents_mean=mean.tolist(), latents_std=spread.tolist())
    images = ours(file, base=str(folder))
    assert gap(images, plain(pipeline)) <= 1 < gap(images, unmarked)


@pytest.mark.parametrize(
    ("file", "trainer"),
    [
        ("pytorch_model/mp_rank_00_model_states.pt", "DeepSpeed"),
        ("pytorch_model_fsdp_0/__0_0.distcp", "FSDP"),
    ],
)
def test_a_sharded_training_state_is_named(file, trainer, tmp_path, saved):
    (tmp_path / file).parent.mkdir()
    torch.save({}, tmp_path / file)
    assert f"is a {trainer} training state" in refusal(tmp_path, base=str(saved("sd")))


def test_offline_a_single_file_asks_for_a_base_of_configurations(folder, single, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(sources, "_cached_snapshot", lambda *_: None)
    trained = build_pipeline("sdxl", 1)
    file = single(original_tensors(trained))
    assert "--arena-base" in refusal(file)
    for weights in folder.glob("*/*.safetensors"):
        weights.unlink()
    assert gap(ours(file, base=str(folder)), plain(trained)) <= 1
