import shutil
import subprocess
import sys

import pytest
import torch
from diffusers.training_utils import EMAModel
from safetensors.torch import load_file, save_file

from arena_bench.devices import half_dtypes
from arena_bench.errors import InputError
from arena_bench.generators.diffusion import sources
from arena_bench.generators.diffusion.opening import open_diffusers, pending_downloads
from arena_bench.settings import Settings
from tests.generators.diffusion.original_layout import original_tensors
from tests.generators.diffusion.rendering import (
    SHOTS,
    edit_json,
    gap,
    opened,
    ours,
    plain,
    refusal,
    run,
    settings_for,
)
from tests.support.tiny_pipelines import build_pipeline

UNET = "unet/diffusion_pytorch_model.safetensors"


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved("sd"), tmp_path / "model")


def fingerprint(model, **options):
    return opened(model, **options).identity.fingerprint


def without(tensors, *fragments):
    kept = {name: t for name, t in tensors.items() if not any(f in name for f in fragments)}
    assert len(kept) < len(tensors)
    return kept


def test_opening_imports_no_torch_once_the_device_is_known(saved):
    half_dtypes()
    script = (
        "import sys\n"
        "from arena_bench.generators.diffusion.opening import Settings, open_diffusers\n"
        "generator = open_diffusers(Settings(model=sys.argv[1]))\n"
        "generator.runtime(), generator.notes(), generator.close()\n"
        "print({'torch', 'diffusers', 'transformers'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, saved("sdxl")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("family", "sampling"), [("sd", (25, 7.5)), ("sana", (25, 7.5)), ("flux", (28, 3.5))]
)
def test_the_generation_settings_can_be_passed_back(family, sampling, saved):
    model = str(saved(family))
    identity = open_diffusers(Settings(model=model)).identity
    unset = dict.fromkeys(["width", "height", "scheduler", "negative_prompt"])
    steps, guidance = sampling
    assert identity.generation == {"steps": steps, "guidance": guidance, "dtype": "auto", **unset}
    again = open_diffusers(Settings(model=model, **identity.generation)).identity
    assert (again.fingerprint, again.generation) == (identity.fingerprint, identity.generation)


def test_a_canary_has_its_own_sampling(saved, tmp_path, monkeypatch):
    shutil.copytree(saved("sd"), tmp_path / "canary" / "canary-leaky")
    monkeypatch.setattr(sources, "bundled", lambda _: tmp_path)
    generation = open_diffusers(Settings(model="canary-leaky")).identity.generation
    assert (generation["steps"], generation["guidance"]) == (8, 1)


def test_the_fingerprint_covers_every_file_that_is_loaded_and_no_other(folder, saved):
    seen = {fingerprint(saved("sd"), guidance=7)}
    loaded = [path for path in folder.rglob("*") if path.is_file()]
    (folder / "README.md").write_text("notes")
    (folder / "unet" / "diffusion_pytorch_model.bin").write_text("older")
    assert fingerprint(folder, guidance=7.0, batch_size=3, device="auto") in seen
    assert pending_downloads(settings_for(folder)) == []
    for path in loaded:
        content = path.read_bytes()
        is_text = path.suffix != ".safetensors"
        path.write_bytes(content + b" " if is_text else content[:-1] + bytes([content[-1] ^ 1]))
        seen.add(fingerprint(folder, guidance=7))
    settings = {"steps": 3, "guidance": 1, "width": 96, "height": 96, "dtype": "float16"}
    settings |= {"scheduler": "DDIMScheduler", "negative_prompt": ""}
    seen |= {fingerprint(folder, **{"guidance": 7, key: settings[key]}) for key in settings}
    assert len(seen) == 1 + len(loaded) + len(settings)


def test_weights_overwritten_before_loading_are_refused(folder, saved):
    generator = opened(folder)
    shutil.copyfile(saved("sd", 1) / UNET, folder / UNET)
    with pytest.raises(InputError, match=f"{UNET} of .* changed"):
        generator.prepare(SHOTS)


def test_weights_overwritten_after_loading_change_nothing(folder, saved):
    generator = opened(folder)
    generator.prepare(SHOTS)
    with (folder / UNET).open("r+b") as file:
        file.write((saved("sd", 1) / UNET).read_bytes())
    assert gap(generator.render(SHOTS[:1]), plain(build_pipeline("sd"))) <= 1


@pytest.mark.parametrize(
    ("file", "tensor"), [(UNET, "conv_in.bias"), ("text_encoder/model.safetensors", "0.mlp.fc1.w")]
)
def test_missing_tensors_are_refused(file, tensor, folder):
    save_file(without(load_file(folder / file), tensor), folder / file, {"format": "pt"})
    assert "lacks 1 of" in refusal(folder)


def test_a_file_cut_short_is_refused(folder):
    (folder / UNET).write_bytes((folder / UNET).read_bytes()[:-10])
    assert "cut short" in refusal(folder)


def test_every_absent_part_is_listed(folder):
    shutil.rmtree(folder / "tokenizer")
    (folder / UNET).unlink()
    message = refusal(folder)
    assert "nothing in tokenizer/" in message
    assert "has no safetensors weights" in message


def test_pickles_are_refused(folder, tmp_path):
    (folder / UNET).unlink()
    build_pipeline("sd").unet.save_pretrained(folder / "unet", safe_serialization=False)
    torch.save({}, tmp_path / "model.ckpt")
    assert "is a pickle" in refusal(folder)
    assert "is a pickle" in refusal(tmp_path / "model.ckpt")


@pytest.mark.parametrize(
    "changes",
    [
        {"_class_name": ["my_pipeline", "MyPipeline"]},
        {"_class_name": "MyPipeline"},
        {"_class_name": "pipelines.StableDiffusionPipeline"},
        {"unet": ["my_unet", "MyUNet"]},
        {"text_encoder": ["transformers", "MyEncoder"]},
    ],
)
def test_remote_code_is_refused(changes, folder):
    edit_json(folder / "model_index.json", **changes)
    assert "remote code" in refusal(folder)


def test_files_as_older_library_versions_saved_them(folder):
    """The published SD 1.5 has these tensor names and tokenizer files."""
    old_names = {"to_q": "query", "to_k": "key", "to_v": "value", "to_out.0": "proj_attn"}
    vae = folder / "vae" / "diffusion_pytorch_model.safetensors"
    tensors = load_file(vae)
    for new, old in old_names.items():
        tensors = {name.replace(new, old): tensor.clone() for name, tensor in tensors.items()}
    save_file(tensors, vae)
    text = folder / "text_encoder" / "model.safetensors"
    tensors = load_file(text) | {"embeddings.position_ids": torch.arange(256)[None]}
    prefixed = {
        f"text_model.{n.removeprefix('text_model.')}": t.clone() for n, t in tensors.items()
    }
    save_file(prefixed, text, {"format": "pt"})
    pipeline = build_pipeline("sd")
    (folder / "tokenizer" / "tokenizer.json").unlink()
    pipeline.tokenizer.backend_tokenizer.model.save(str(folder / "tokenizer"))
    generator = opened(folder)
    assert gap(run(generator, SHOTS[:1]), plain(pipeline)) <= 1
    assert generator.notes() == []


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("sana", {"tokenizer": ["transformers", "GemmaTokenizerFast"]}),
        ("pixart", {"transformer": ["diffusers", "Transformer2DModel"]}),
    ],
)
def test_class_names_as_published_indexes_have_them(family, changes, saved, tmp_path):
    folder = shutil.copytree(saved(family), tmp_path / "model")
    edit_json(folder / "model_index.json", **changes)
    if family == "pixart":
        edit_json(folder / "transformer" / "config.json", _class_name="Transformer2DModel")
    assert gap(ours(folder, guidance=7.5), plain(build_pipeline(family))) <= 1


def test_a_pipeline_without_prompts_is_refused(folder):
    edit_json(folder / "model_index.json", _class_name="DDPMPipeline")
    assert "not a text-to-image" in refusal(folder, steps=None)


def test_names_that_lead_nowhere(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert "Did you mean 'sdxl'" in refusal("sdlx")
    assert f"Did you mean '{folder}'" in refusal(f"{folder}l")
    assert "such as model" in refusal(".")
    assert "`revision` is for hub models" in refusal(folder, revision="main")
    folder.rename("sdxl")
    assert "Write ./sdxl" in refusal("sdxl")


@pytest.fixture
def training(tmp_path):
    """A checkpoint-N folder with the state that accelerate leaves in each."""
    folder = tmp_path / "checkpoint-500"
    folder.mkdir()
    for name in ("optimizer.bin", "scheduler.bin", "random_states_0.pkl", "scaler.pt"):
        torch.save({}, folder / name)
    return folder


@pytest.mark.parametrize(
    ("family", "parts"), [("sd", ["unet", "text_encoder"]), ("sana", ["transformer"])]
)
def test_trained_parts_stand_in_for_the_bases(family, parts, training, saved):
    pipeline, trained = build_pipeline(family), build_pipeline(family, 1)
    untrained = plain(pipeline)
    for name in parts:
        getattr(trained, name).save_pretrained(training / name, max_shard_size="20KB")
        setattr(pipeline, name, getattr(trained, name))
    images = ours(training, base=str(saved(family)))
    assert gap(images, plain(pipeline)) <= 1 < gap(images, untrained)
    assert "--arena-base" in refusal(training)
    assert "--arena-base" in refusal(training, base=str(saved("flux" if family == "sd" else "sd")))
    assert "--arena-base" in refusal(training, base=str(saved("sdxl")))
    next(training.glob("*/*00001-of-*")).unlink()
    assert "00001-of-" in refusal(training, base=str(saved(family)))


def test_ema_weights_are_used_unless_turned_off(training, saved):
    pipeline, base = build_pipeline("sd"), str(saved("sd"))
    latest, averaged = build_pipeline("sd", 1).unet, build_pipeline("sd", 2).unet
    latest.save_pretrained(training / "unet")
    assert "no EMA weights" in refusal(training, base=base, ema=True)
    assert fingerprint(training / "unet", base=base) == fingerprint(training, base=base)
    ema = EMAModel(averaged.parameters(), model_cls=type(latest), model_config=latest.config)
    ema.save_pretrained(training / "unet_ema")
    for setting, pipeline.unet in ((None, averaged), (False, latest)):
        assert gap(ours(training, base=base, ema=setting), plain(pipeline)) <= 1
    assert fingerprint(training, base=base) != fingerprint(training, base=base, ema=False)


def test_a_checkpoint_is_never_mistaken_for_its_base(training, saved):
    base = str(saved("sd"))
    assert "no trained weights" in refusal(training, base=base)
    inverted = build_pipeline("sd").text_encoder
    inverted.resize_token_embeddings(inverted.config.vocab_size + 1, mean_resizing=False)
    save_file(inverted.state_dict(), training / "model.safetensors")
    assert "textual inversion" in refusal(training, base=base)
    assert "does not fit" in refusal(training / "model.safetensors", base=base)


@pytest.fixture
def single(tmp_path):
    def write(tensors, **metadata):
        save_file(tensors, tmp_path / "merged.safetensors", metadata or None)
        return tmp_path / "merged.safetensors"

    return write


@pytest.mark.parametrize(("family", "name"), [("sd", "sd15"), ("sdxl", "sdxl")])
def test_a_single_file_finds_its_base(family, name, single, saved, monkeypatch):
    monkeypatch.setattr(sources, "_open_repository", lambda repository, _: known[repository])
    known = {sources.PAPER_MODELS[name]: sources.Source(saved(family))}
    trained = build_pipeline(family, 1)
    file = single(original_tensors(trained))
    direct = type(trained).from_single_file(str(file), config=str(saved(family)))
    images = ours(file)
    assert gap(images, plain(trained)) <= 1
    assert gap(images, plain(direct)) <= 1
    assert not any(name.endswith(".safetensors") for name in opened(file).identity.weights)
    assert "has no vae" in refusal(single(without(original_tensors(trained), "first_stage")))


def test_a_single_file_takes_what_it_lacks_from_a_named_base(single, saved):
    trained = build_pipeline("sd", 1)
    file = single(without(original_tensors(trained), "first_stage"))
    trained.vae = build_pipeline("sd").vae
    assert gap(ours(file, base=str(saved("sd"))), plain(trained)) <= 1


def test_a_single_file_of_just_the_transformer(single, saved):
    pipeline = build_pipeline("sana")
    pipeline.transformer = build_pipeline("sana", 1).transformer
    file = single(pipeline.transformer.state_dict())
    assert gap(ours(file, base=str(saved("sana"))), plain(pipeline)) <= 1
    assert "--arena-base" in refusal(file)


def test_a_single_files_ema_weights_and_prediction_type(single, saved):
    averaged, base = build_pipeline("sd"), str(saved("sd"))
    averaged.unet = build_pipeline("sd", 1).unet
    ema = {
        "model_ema." + name.removeprefix("model.").replace(".", ""): tensor
        for name, tensor in original_tensors(averaged).items()
        if name.startswith("model.")
    }
    file = single(original_tensors(build_pipeline("sd")) | ema | {"v_pred": torch.zeros(0)})
    averaged.scheduler.register_to_config(prediction_type="v_prediction")
    assert gap(ours(file, base=base), plain(averaged)) <= 1
    assert fingerprint(file, base=base) != fingerprint(file, base=base, ema=False)


@pytest.mark.parametrize("tensor", ["out.2.bias", "mlp.fc1.weight", "position_embedding"])
def test_a_single_file_with_missing_tensors_is_refused(tensor, single, saved):
    file = single(without(original_tensors(build_pipeline("sd")), tensor))
    assert f"{file} lacks" in refusal(file, base=str(saved("sd")))


def test_a_single_file_of_another_architecture_is_refused(single, saved):
    for family, base in (("sd", "sdxl"), ("sdxl", "sd")):
        file = single(original_tensors(build_pipeline(family)))
        assert "--arena-base" in refusal(file, base=str(saved(base)))
