"""Each form of adapter gives the image of a model that was merged by hand."""

import json
import math
import re
import shutil
from functools import cache

import peft
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from arena_bench.generators.diffusion.adapters.files import find_adapters
from arena_bench.generators.diffusion.adapters.merging import apply_adapter
from arena_bench.generators.diffusion.modules import denoiser_of, modules_of
from tests.generators.diffusion.original_layout import original_unet_name
from tests.generators.diffusion.rendering import gap, opened, ours, plain, refusal
from tests.support.tiny_pipelines import build_pipeline

SIZE = {"width": 64, "height": 64}
LAYER = "mid_block.attentions.0.transformer_blocks.0.attn2.to_v"
KOHYA = "lora_unet_" + LAYER.replace(".", "_")
PEFT, DOWN_UP = ("lora_A.weight", "lora_B.weight"), ("lora_down.weight", "lora_up.weight")
# From a part and a layer to the layer's name in the file, then the names of its two factors.
NAMINGS = {
    "diffusers": (lambda part, layer: f"{part}.{layer}", PEFT),
    "older diffusers": (
        lambda part, layer: f"{part}.{layer}",
        ("lora.down.weight", "lora.up.weight"),
    ),
    "down and up": (lambda part, layer: f"{part}.{layer}", DOWN_UP),
    "named adapter": (lambda _, layer: layer, ("lora_A.style.weight", "lora_B.style.weight")),
    "compiled": (lambda part, layer: f"{part}.module._orig_mod.{layer}", PEFT),
    "comfy": (lambda _, layer: f"diffusion_model.{layer}", DOWN_UP),
    "kohya": (lambda _, layer: "lora_unet_" + layer.replace(".", "_"), DOWN_UP),
    "onetrainer": (lambda part, layer: f"lora_{part}_" + layer.replace(".", "_"), DOWN_UP),
}
ORIGINAL = (lambda _, layer: "lora_unet_" + original_unet_name(layer).replace(".", "_"), DOWN_UP)


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


@pytest.fixture
def write(tmp_path):
    def file(tensors, name="style", **metadata):
        path = tmp_path / f"{name}.safetensors"
        save_file({key: t.contiguous() for key, t in tensors.items()}, path, metadata or None)
        return path

    return file


def factors(weight, rank=2):
    down = torch.randn(rank, *weight.shape[1:]) / weight[0].numel() ** 0.5
    return down, torch.randn(len(weight), rank, *[1] * (weight.ndim - 2)) / 2


def product(down, up):
    return (up.flatten(1) @ down.flatten(1)).reshape(-1, *down.shape[1:])


def agrees(family, merged, model, **options):
    """And the merge is one that shows."""
    images = ours(model, guidance=7.5, **SIZE, **options)
    return gap(images, plain(merged, **SIZE)) <= 1 < gap(images, unchanged(family))


def assert_merges(family, merged, file):
    pipeline = build_pipeline(family)
    apply_adapter(*find_adapters(file), type(pipeline), modules_of(pipeline))
    torch.testing.assert_close(denoiser_of(pipeline).state_dict(), denoiser_of(merged).state_dict())


@cache
def unchanged(family):
    return plain(build_pipeline(family), **SIZE)


@settings(max_examples=30)
@given(data=st.data(), family=st.sampled_from(["sd", "sdxl", "sana", "flux", "pixart"]))
def test_any_ranks_alphas_layers_and_naming(data, family, saved, write):
    torch.manual_seed(data.draw(st.integers(0, 99)))
    merged, tensors = build_pipeline(family), {}
    part = "unet" if hasattr(merged, "unet") else "transformer"
    namings = [*NAMINGS.values(), *[ORIGINAL] * 4 * (part == "unet")]
    name_of, halves = data.draw(st.sampled_from(namings))
    layers = {
        name: layer
        for name, layer in denoiser_of(merged).named_modules()
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d)
    }
    scale = data.draw(st.sampled_from([1, 0.5, -0.7]))
    for name in data.draw(
        st.sets(st.sampled_from(sorted(layers)), min_size=1, max_size=12).map(sorted)
    ):
        rank = data.draw(st.integers(1, 6))
        alpha = data.draw(st.none() | st.sampled_from([0.5, 1, 3, 8]))
        down, up = factors(layers[name].weight, rank)
        layers[name].weight.data += scale * (alpha or rank) / rank * product(down, up)
        key = name_of(part, name)
        tensors |= {f"{key}.{halves[0]}": down, f"{key}.{halves[1]}": up}
        tensors |= {f"{key}.alpha": torch.tensor(alpha)} if alpha else {}
    images = ours(saved(family), lora=write(tensors), lora_scale=scale, guidance=7.5, **SIZE)
    assert gap(images, plain(merged, **SIZE)) <= 1


def test_every_layer_of_a_unet_in_its_original_naming(write):
    merged, tensors = build_pipeline("sdxl"), {}
    for name, layer in merged.unet.named_modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
            down, up = factors(layer.weight)
            layer.weight.data += product(down, up)
            key = ORIGINAL[0]("unet", name)
            tensors |= {f"{key}.lora_down.weight": down, f"{key}.lora_up.weight": up}
    assert_merges("sdxl", merged, write(tensors))


@pytest.mark.parametrize(
    ("family", "prefix", "halves"),
    [
        ("flux", "diffusion_model.double_blocks.0.img_attn.qkv", DOWN_UP),
        ("flux", "lora_unet_double_blocks_0_img_attn_qkv", DOWN_UP),
        ("flux", "base_model.model.double_blocks.0.img_attn.qkv", PEFT),
        ("flux", "double_blocks.0.processor.qkv_lora1", ("down.weight", "up.weight")),
        ("flux2", "diffusion_model.double_blocks.0.img_attn.qkv", PEFT),
    ],
)
def test_a_fused_layer_is_shared_out(family, prefix, halves, write):
    merged = build_pipeline(family)
    attention = merged.transformer.transformer_blocks[0].attn
    down, up = factors(torch.empty(48, 16), 3)
    layers = (attention.to_q, attention.to_k, attention.to_v)
    for layer, third in zip(layers, product(down, up).chunk(3), strict=True):
        layer.weight.data += 4 * third
    tensors = {halves[0]: down, halves[1]: up, "alpha": torch.tensor(12.0)}
    file = write({f"{prefix}.{name}": tensor for name, tensor in tensors.items()})
    assert_merges(family, merged, file)


def test_biases_reordered_rows_and_text_encoders_in_comfy_naming(saved, write):
    merged = build_pipeline("flux")
    last, words = (
        merged.transformer.norm_out.linear,
        merged.text_encoder_2.encoder.block[0].layer[0],
    )
    (down, up), bias = factors(last.weight), torch.randn(32)
    last.weight.data += 3 * product(down, up).roll(16, 0)
    last.bias.data += bias.roll(16)
    key = "diffusion_model.final_layer.adaLN_modulation.1"
    tensors = {f"{key}.lora_down.weight": down, f"{key}.lora_up.weight": up, f"{key}.diff_b": bias}
    tensors[f"{key}.alpha"] = torch.tensor(6.0)
    difference = 4 * torch.randn(16)
    words.layer_norm.weight.data += difference
    tensors["text_encoders.t5xxl.transformer.encoder.block.0.layer.0.layer_norm.diff"] = difference
    norm = "diffusion_model.double_blocks.0.img_attn.norm.key_norm.diff"
    assert agrees("flux", merged, saved("flux"), lora=write(tensors | {norm: torch.zeros(16)}))
    assert norm in refusal(saved("flux"), lora=write(tensors | {norm: torch.ones(16)}))


@pytest.mark.parametrize(
    ("shapes", "merge"),
    [
        (
            {
                "hada_w1_a": (16, 2),
                "hada_w1_b": (2, 16),
                "hada_w2_a": (16, 2),
                "hada_w2_b": (2, 16),
            },
            lambda a, b, c, d: 3 * (a @ b) * (c @ d),
        ),
        ({"lokr_w1": (2, 4), "lokr_w2": (8, 4)}, torch.kron),
        (
            {"lokr_w1": (2, 4), "lokr_w2_a": (8, 2), "lokr_w2_b": (2, 4)},
            lambda a, b, c: 3 * torch.kron(a, b @ c),
        ),
    ],
)
def test_lycoris(shapes, merge, saved, write):
    merged = build_pipeline("sd")
    tensors = {f"{KOHYA}.{name}": torch.randn(shape) for name, shape in shapes.items()}
    merged.unet.get_submodule(LAYER).weight.data += merge(*tensors.values())
    file = write(tensors | {f"{KOHYA}.alpha": torch.tensor(6.0)})
    assert agrees("sd", merged, file, base=str(saved("sd")))


def test_a_convolution_in_three_factors(saved, write):
    merged = build_pipeline("sd")
    down, mid, up = torch.randn(2, 4, 1, 1), torch.randn(2, 2, 3, 3) / 4, torch.randn(8, 2, 1, 1)
    kernel = torch.nn.functional.conv2d(mid, down.transpose(0, 1))
    merged.unet.conv_in.weight.data += product(kernel, up)
    named = {"down": down, "mid": mid, "up": up}
    file = write({f"lora_unet_conv_in.lora_{name}.weight": t for name, t in named.items()})
    assert agrees("sd", merged, saved("sd"), lora=file)


@pytest.mark.parametrize(
    ("tensor", "named"),
    [
        ("dora_scale", "DoRA"),
        ("hada_t1", "LyCORIS"),
        ("oft_blocks", "OFT"),
        ("something_new", "something_new"),
    ],
)
def test_a_tensor_that_is_not_applied_is_the_reason_for_a_refusal(tensor, named, saved, write):
    down, up = factors(torch.empty(16, 16))
    named_tensors = {"lora_down.weight": down, "lora_up.weight": up, tensor: torch.ones(16)}
    file = write({f"{KOHYA}.{name}": values for name, values in named_tensors.items()})
    for message in (refusal(saved("sd"), lora=file), refusal(file, base=str(saved("sd")))):
        assert named in message
        assert "merge it" in message.lower()


def test_an_alpha_without_a_layer_and_two_adapters_in_a_file(saved, write):
    down, up = factors(torch.empty(16, 16))
    tensors = {f"unet.{LAYER}.lora_A.one.weight": down, f"unet.{LAYER}.lora_B.one.weight": up}
    stray = {"unet.conv_in.alpha": torch.tensor(2.0)}
    assert "conv_in.alpha" in refusal(saved("sd"), lora=write(tensors | stray))
    other = {key.replace("one", "two"): -tensor for key, tensor in tensors.items()}
    assert "two adapters" in refusal(saved("sd"), lora=write(tensors | other))


def with_peft(model, **options):
    options = {"r": 2, "lora_alpha": 7, "target_modules": ["to_q", "to_v", "to_out.0"]} | options
    adapted = peft.get_peft_model(model, peft.LoraConfig(init_lora_weights=False, **options))
    for parameter in (one for one in adapted.parameters() if one.requires_grad):
        parameter.data += torch.randn_like(parameter) / 10
    return adapted


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_rslora": True, "rank_pattern": {"to_q": 5}, "alpha_pattern": {"attn2.to_v": 1}},
        {"use_dora": True},
        {"lora_bias": True, "target_modules": ["to_out.0", "conv1"]},
        {"bias": "all", "modules_to_save": ["conv_out"]},
    ],
    ids=str,
)
def test_a_peft_folder(options, saved, tmp_path):
    merged = build_pipeline("sd")
    adapted = with_peft(merged.unet, **options)
    adapted.save_pretrained(tmp_path)
    merged.unet = adapted.merge_and_unload()
    assert agrees("sd", merged, tmp_path, base=str(saved("sd")))
    assert (
        opened(tmp_path, base=str(saved("sd"))).identity
        == opened(saved("sd"), lora=tmp_path).identity
    )


def test_peft_folders_for_two_parts_alone_or_inside_a_pipeline(saved, tmp_path):
    merged, whole = build_pipeline("sd"), shutil.copytree(saved("sd"), tmp_path / "whole")
    for name, targets in (("unet", ["to_v"]), ("text_encoder", ["v_proj"])):
        adapted = with_peft(getattr(merged, name), target_modules=targets)
        for folder in (tmp_path / "run", whole):
            adapted.save_pretrained(folder / name)
        setattr(merged, name, adapted.merge_and_unload())
    assert agrees("sd", merged, tmp_path / "run", base=str(saved("sd")))
    assert agrees("sd", merged, whole)


def test_pefts_configuration_counts_under_any_file_name(saved, tmp_path, write):
    merged, base = build_pipeline("sana"), saved("sana")
    adapted = with_peft(merged.transformer)
    adapted.save_pretrained(tmp_path)
    merged.transformer = adapted.merge_and_unload()
    tensors = load_file(tmp_path / "adapter_model.safetensors")
    renamed = write({k.replace("base_model.model", "transformer"): t for k, t in tensors.items()})
    assert agrees("sana", merged, base, lora=renamed)
    config, keys = tmp_path / "adapter_config.json", set()
    stated = json.loads(config.read_text())
    for alpha in (7, 8):
        config.write_text(json.dumps(stated | {"lora_alpha": alpha}))
        keys.add(opened(base, lora=renamed).identity.fingerprint)
    assert len(keys) == 2
    for changes, message in (
        ({"r": 4}, "has rank 2"),
        ({"init_lora_weights": "pissa"}, "pissa"),
        ({"peft_type": "LOHA"}, "LOHA"),
    ):
        config.write_text(json.dumps(stated | changes))
        assert message in refusal(base, lora=renamed)
    config.unlink()
    assert "adapter_config.json" in refusal(base, lora=tmp_path)


def test_what_save_lora_adapter_writes(saved, tmp_path):
    adapted = build_pipeline("flux")
    config = peft.LoraConfig(r=2, lora_alpha=9, target_modules=["to_v"], init_lora_weights=False)
    adapted.transformer.add_adapter(config)
    adapted.transformer.save_lora_adapter(tmp_path)
    assert agrees("flux", adapted, saved("flux"), lora=tmp_path)


def test_several_loras_each_at_its_own_scale(saved, write):
    merged, files = build_pipeline("sd"), []
    weight = merged.unet.get_submodule(LAYER).weight
    for name, scale in (("one", 4), ("two", -2)):
        down, up = factors(weight)
        weight.data += scale * product(down, up)
        files.append(write({f"{KOHYA}.{DOWN_UP[0]}": down, f"{KOHYA}.{DOWN_UP[1]}": up}, name))
    assert agrees("sd", merged, saved("sd"), lora=files, lora_scale=[4, -2])
    assert "3 values for 2" in refusal(saved("sd"), lora=files, lora_scale=[1, 2, 3])
    assert "no effect" in refusal(saved("sd"), lora_scale=0.5)


@pytest.mark.parametrize(
    ("edited", "name_of"),
    [
        ("attn2.to_[kv]", lambda key: key),
        ("attn2.to_[kv]", lambda key: f"model.diffusion_model.{original_unet_name(key)}"),
        (r"^(?!.*norm).*\.weight", lambda key: f"unet.{key}"),
        ("", lambda key: f"unet.{key}"),
    ],
)
def test_the_layers_that_concept_erasure_saves_are_laid_over_the_base(
    edited, name_of, saved, write
):
    erased, other = build_pipeline("sd"), build_pipeline("sd", 1).unet.state_dict()
    tensors = {key: other[key] for key in other if re.search(edited, key)}
    erased.unet.load_state_dict(tensors, strict=False)
    file = write({name_of(key): tensor for key, tensor in tensors.items()})
    assert agrees("sd", erased, file, base=str(saved("sd")))
    assert "does not fit" in refusal(file, base=str(saved("sdxl")))


def test_bfloat16_keeps_a_change_that_its_weights_would_round_away(write):
    pipeline, tensors = build_pipeline("sd").to(torch.bfloat16), {}
    layers = {LAYER: torch.ones(1, 16), "conv_in": torch.ones(1, 4, 5, 5)}
    expected = {}
    for name, given_input in layers.items():
        layer = pipeline.unet.get_submodule(name)
        # Weights of 64 and -64 cancel out, and cannot hold a change of about 0.1.
        layer.weight.data[:] = 64
        layer.weight.data[:, ::2] = -64
        layer.bias = None
        down, up = (factor / 4 for factor in factors(layer.weight))
        tensors |= {f"unet.{name}.{PEFT[0]}": down, f"unet.{name}.{PEFT[1]}": up}
        change = {"weight": product(down, up)}
        expected[name] = torch.func.functional_call(layer, change, given_input)
    apply_adapter(*find_adapters(write(tensors)), type(pipeline), modules_of(pipeline))
    for name, given_input in layers.items():
        result = pipeline.unet.get_submodule(name)(given_input.bfloat16()).float()
        assert (
            math.dist(result.flatten().tolist(), expected[name].flatten().tolist())
            < 0.02 * expected[name].norm()
        )
