"""Which dtype a model runs in, and that its stored images are keyed by it."""

import shutil

import pytest
import torch

from arena_bench import devices
from arena_bench.generators.diffusion import precision
from arena_bench.generators.diffusion.families import family_of
from arena_bench.generators.diffusion.loading import dtype_for
from tests.generators.diffusion.rendering import SHOTS, edit_json, opened, run
from tests.support.tiny_pipelines import build_pipeline

BOTH = ["float16", "bfloat16"]


@pytest.fixture
def on_a_gpu(monkeypatch):
    def pretend(dtypes=BOTH):
        monkeypatch.setattr(precision, "half_dtypes", lambda _: dtypes)

    return pretend


def dtype_in_the_key(model, **options):
    key = opened(model, **options).identity.fingerprint
    (name,) = (n for n in ("float32", *BOTH) if opened(model, dtype=n).identity.fingerprint == key)
    return name


def test_the_key_holds_the_dtype_in_effect(saved, on_a_gpu):
    assert dtype_in_the_key(saved("sd")) == "float32"
    assert dtype_in_the_key(saved("sd"), ray="head:6379") == "float32"
    assert dtype_in_the_key(saved("sd"), ray="head:6379", device="auto") == "float16"
    on_a_gpu()
    assert [dtype_in_the_key(saved(family)) for family in ("sd", "sana")] == BOTH
    generator = opened(saved("sd"))
    run(generator, SHOTS[:1])
    assert generator.runtime()["dtype"] == generator.identity.former.dtype == "float16"
    on_a_gpu(["float16"])
    assert dtype_in_the_key(saved("sana")) == "float32"


@pytest.mark.parametrize(("capability", "dtypes"), [((7, 5), BOTH[:1]), ((9, 0), BOTH)])
def test_bfloat16_needs_ampere(capability, dtypes, monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert (devices.half_dtypes(), devices.half_dtypes("cpu")) == (dtypes, [])


@pytest.mark.parametrize(
    ("name", "stored", "variant", "expected"),
    [
        ("Sana_1600M_1024px_diffusers", torch.float32, None, "float16"),
        ("Sana_600M_512px_diffusers", torch.float16, "fp16", "float16"),
        ("Sana_1600M_1024px_BF16_diffusers", torch.float32, None, "bfloat16"),
        ("copied", torch.bfloat16, "bf16", "bfloat16"),
        ("tuned", torch.bfloat16, None, "bfloat16"),
    ],
)
def test_sana_1_0_runs_in_its_own_half(name, stored, variant, expected, saved, tmp_path, on_a_gpu):
    folder = shutil.copytree(saved("sana"), tmp_path / name)
    shutil.rmtree(folder / "transformer")
    transformer = build_pipeline("sana").transformer.to(stored)
    transformer.save_pretrained(folder / "transformer", variant=variant)
    on_a_gpu()
    assert dtype_in_the_key(folder) == "bfloat16"
    edit_json(folder / "transformer" / "config.json", qk_norm=None)
    assert dtype_in_the_key(folder) == expected


def test_sanas_text_encoder_and_vae_never_run_in_float16():
    parts = ("transformer", "text_encoder", "vae")
    dtypes = [dtype_for(part, family_of("SanaPipeline"), "float16") for part in parts]
    assert dtypes == [torch.float16, torch.bfloat16, torch.bfloat16]
