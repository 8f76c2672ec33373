import shutil
from functools import cache

import peft
import pytest
import torch
from diffusers.utils import convert_state_dict_to_diffusers, convert_state_dict_to_kohya
from safetensors.torch import load_file, save_file

from tests.generators.diffusion.rendering import gap, opened, ours, plain, refusal
from tests.support.tiny_pipelines import build_pipeline

NAME = "pytorch_lora_weights.safetensors"
ATTENTION = ["to_q", "to_v", "to_out.0"]
TARGETS = {
    "unet": ATTENTION,
    "transformer": ATTENTION,
    "text_encoder": ["q_proj", "k_proj", "v_proj", "out_proj"],
}


def trained_layers(model, targets, alpha=2):
    with torch.random.fork_rng():
        torch.manual_seed(1)
        config = peft.LoraConfig(r=2, lora_alpha=alpha, target_modules=targets)
        config.init_lora_weights = False
        model.add_adapter(config)
    return peft.get_peft_model_state_dict(model)


@pytest.fixture(scope="module")
def lora(tmp_path_factory):
    """A LoRA file as the training scripts save it."""

    @cache
    def file(family):
        pipeline, folder = build_pipeline(family), tmp_path_factory.mktemp("checkpoint-")
        if hasattr(pipeline, "unet"):
            layers = {
                f"{name}_lora_layers": convert_state_dict_to_diffusers(
                    trained_layers(getattr(pipeline, name), TARGETS[name])
                )
                for name in ("unet", "text_encoder")
            }
        else:
            layers = {
                "transformer_lora_layers": trained_layers(pipeline.transformer, ATTENTION, alpha=6),
                "transformer_lora_adapter_metadata": (
                    pipeline.transformer.peft_config["default"].to_dict()
                ),
            }
        pipeline.save_lora_weights(folder, **layers)
        return folder / NAME

    return file


def direct(family, file, scale, **arguments):
    pipeline = build_pipeline(family)
    pipeline.load_lora_weights(str(file.parent), weight_name=file.name, adapter_name="style")
    pipeline.set_adapters(["style"], [scale])
    return plain(pipeline, **arguments)


@pytest.mark.parametrize("family", ["sd", "sdxl", "sana", "flux"])
def test_a_lora_changes_pixels_as_in_diffusers(family, lora, saved):
    size = {"width": 64, "height": 64}
    images = ours(saved(family), lora=lora(family), lora_scale=0.6, guidance=7.5, **size)
    assert gap(images, direct(family, lora(family), 0.6, **size)) <= 1
    assert gap(images, direct(family, lora(family), 1.0, **size)) > 2


@pytest.mark.parametrize("family", ["sd", "sdxl"])
def test_kohya_naming(family, saved, tmp_path):
    pipeline = build_pipeline(family)
    layers = {
        f"{prefix}.{key.removeprefix('text_model.')}": tensor
        for name, prefix in (("unet", "unet"), ("text_encoder", "text_encoder.text_model"))
        for key, tensor in trained_layers(getattr(pipeline, name), TARGETS[name]).items()
    }
    file = tmp_path / "style.safetensors"
    save_file(convert_state_dict_to_kohya(layers), file)
    images = ours(saved(family), lora=file)
    assert gap(images, plain(pipeline)) <= 1 < gap(images, plain(build_pipeline(family)))


def test_every_way_to_name_a_lora_is_the_same_model(lora, saved):
    base, file = str(saved("sd")), lora("sd")
    ways = [
        opened(base, lora=file),
        opened(base, lora=file.parent),
        opened(file, base=base),
        opened(file.parent, base=base),
    ]
    assert len({way.identity.fingerprint for way in ways}) == 1
    others = [ways[0], opened(base), opened(file.parent, base=base, lora_scale=0.5)]
    assert len({other.identity.fingerprint for other in others}) == 3
    assert "--arena-base" in refusal(file)


def test_accelerates_dump_beside_a_lora_is_passed_over(lora, saved, tmp_path):
    base = str(saved("sd"))
    shutil.copy(lora("sd"), tmp_path)
    save_file(build_pipeline("sd").unet.state_dict(), tmp_path / "model.safetensors")
    assert opened(tmp_path, base=base).identity == opened(base, lora=lora("sd")).identity


def test_a_lora_beside_a_whole_pipeline_may_be_merged_already(lora, saved, tmp_path):
    folder = shutil.copytree(saved("sd"), tmp_path / "model")
    shutil.copy(lora("sd"), folder)
    assert f"--arena-lora={folder}" in refusal(folder)
    assert f"--arena-lora={folder}" in refusal(folder, lora=lora("sd"))
    assert gap(ours(folder, lora=folder), direct("sd", lora("sd"), 1)) <= 1
    assert gap(ours(folder, lora=folder, lora_scale=0), plain(build_pipeline("sd"))) <= 1


def test_a_lora_on_top_of_a_lora_checkpoint(lora, saved):
    images = ours(lora("sd").parent, base=str(saved("sd")), lora=lora("sd"), lora_scale=0.5)
    assert gap(images, direct("sd", lora("sd"), 1.5)) <= 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (("unet.", "text_encoder."), "base_model.model.", "was saved by PEFT"),
        (("unet.", "text_encoder."), "transformer.", "matches nothing"),
        (("unet.mid_block",), "unet.side_block", "matches only part"),
        (("text_encoder.",), "text_encoder_2.", "matches only part"),
        (("encoder.layers.1",), "encoder.layers.7", "matches only part"),
    ],
)
def test_a_lora_that_diffusers_loads_silently_is_refused(old, new, message, lora, saved, tmp_path):
    tensors = load_file(lora("sd"))
    for prefix in old:
        tensors = {name.replace(prefix, new, 1): tensor for name, tensor in tensors.items()}
    save_file(tensors, tmp_path / NAME)
    assert f"{tmp_path / NAME} {message}" in refusal(saved("sd"), lora=tmp_path)


def test_other_bad_loras(lora, saved, tmp_path):
    base, tensors = saved("sd"), load_file(lora("sd"))
    assert "does not fit" in refusal(base, lora=lora("sdxl"))
    assert "does not exist" in refusal(base, lora=tmp_path / "absent.safetensors")
    with pytest.raises(ValueError, match="finite"):
        opened(base, lora=lora("sd"), lora_scale=float("nan"))
    torch.save(tensors, tmp_path / "pytorch_lora_weights.bin")
    assert "is a pickle" in refusal(base, lora=tmp_path)
    save_file(tensors | {"unet.mid.dora_scale": torch.ones(1)}, tmp_path / "dora.safetensors")
    assert "DoRA" in refusal(base, lora=tmp_path)
    del tensors[max(name for name in tensors if ".up." in name)]
    save_file(tensors, tmp_path / "half.safetensors")
    assert "lacks tensors" in refusal(base, lora=tmp_path / "half.safetensors")
    assert "dora.safetensors, half.safetensors" in refusal(base, lora=tmp_path)
