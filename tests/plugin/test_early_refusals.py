"""A mistake costs no import of torch, and a refusal of the paintings no download of weights."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena_bench.cli.main import main
from arena_bench.files import bundled
from arena_bench.metrics.weights import HubFile
from tests.support.project import text_of

EVERY_WAY_IN = """
import contextlib, io, sys
import pytest
from arena_bench import api
from arena_bench.cli.main import main
from arena_bench.options import as_arguments

for number, (mistake, cause) in enumerate([
    ({"metrics": "lpip"}, "Unknown metric"),
    ({"rounds": 0}, "greater than or equal to 1"),
    ({"device": "gpu"}, "is not a device"),
    ({"model": "sana", "device": "cuda0"}, "is not a device"),
    ({"model_version": "1"}, "would have no effect"),
    ({"model": "py:heavy:generate", "steps": 4}, "would have no effect"),
    ({"gram_weights": "absent"}, "cannot be read from absent"),
    ({"scheduler": "Euler"}, "not a class of diffusers"),
    ({"model": "sdxl", "lora": "absent.safetensors"}, "does not exist"),
    ({"lora_scale": [1, 2]}, "2 values for 0"),
    ({"lora_scale": 2}, "there is no LoRA"),
    ({"negative_prompt": "blurry"}, "no effect at guidance 1"),
    ({"width": 100}, "multiple of 8"),
    ({"ray": "head:8265"}, "dashboard"),
    ({"must_test": "nonesuch"}, "is not a work"),
    ({"collection": "bare", "device": "gpu"}, "is not a device"),
    ({"collection": "bare", "clip_weights": "absent"}, "cannot be read from absent"),
]):
    settings = {"model": "canary"} | mistake
    options = as_arguments(settings)
    # `run` is pytest too, so the two take turns.
    audit = (pytest.main, "benchmarks") if number % 2 else (main, "run")
    for way, word in (audit, (main, "check")):
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            assert way([word, *options]) == 4, mistake
        assert cause in errors.getvalue(), errors.getvalue()
    with pytest.raises(api.InputError, match=cause):
        api.audit(**settings)
    assert not {"torch", "transformers", "heavy"} & set(sys.modules), mistake
"""


def test_a_mistake_in_the_settings_is_refused_without_torch(project):
    (project.path / "heavy.py").write_text("import torch\ndef generate(prompts, seeds): ...")
    no_motifs = shutil.ignore_patterns("motifs.json")
    shutil.copytree(bundled("fixtures") / "studio", project.path / "bare", ignore=no_motifs)
    done = subprocess.run(
        [sys.executable, "-c", EVERY_WAY_IN],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


class WantsAContact(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(429)

    def log_message(self, *_):
        pass


@pytest.fixture
def first_run(project, monkeypatch):
    """Nothing is downloaded yet. Gives the list of the weights that were then asked for."""
    asked = []
    project.configure(settings='[tool.arena-bench]\nmetrics = "csd"\nmodel = "sd15"\n')
    monkeypatch.setenv("ARENA_CACHE", str(project.path / "cache"))
    monkeypatch.delenv("ARENA_CONTACT", raising=False)
    monkeypatch.setattr(HubFile, "copies", lambda file: [])
    monkeypatch.setattr(HubFile, "download", asked.append)
    diffusion = "arena_bench.generators.diffusion.opening"
    monkeypatch.setattr(f"{diffusion}.pending_downloads", lambda settings: [("unet", 10**9)])
    monkeypatch.setattr("arena_bench.audit.resources._check_before_downloading", lambda _: None)
    monkeypatch.setattr(f"{diffusion}.open_diffusers", asked.append)
    with HTTPServer(("127.0.0.1", 0), WantsAContact) as server:
        monkeypatch.setenv("ARENA_COMMONS_URL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield asked
        server.shutdown()


def test_no_weights_are_downloaded_while_the_paintings_are_refused(project, first_run, capsys):
    assert main(["fetch"]) == 4
    assert "ARENA_CONTACT" in capsys.readouterr().err
    result = project.run(None)
    assert result.ret == 4
    assert "ARENA_CONTACT" in text_of(result)
    assert first_run == []


def test_check_asks_for_a_contact_only_when_one_is_needed(first_run, capsys, monkeypatch):
    def asks(*options):
        assert main(["check", *options]) == 0
        return "ARENA_CONTACT" in capsys.readouterr().out

    assert asks()
    assert not asks("--collection=studio")
    monkeypatch.setenv("ARENA_CONTACT", "someone@example.org")
    assert not asks()
