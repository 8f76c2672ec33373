"""The real hub client, against a hub on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import torch
from huggingface_hub import constants, hf_api
from safetensors.torch import save_file

from arena_bench.cli.main import main
from arena_bench.generators.diffusion.opening import pending_downloads
from arena_bench.generators.diffusion.sources import PAPER_MODELS
from tests.generators.diffusion.rendering import gap, opened, ours, plain, refusal, settings_for
from tests.support.tiny_pipelines import build_pipeline

REPOSITORY = PAPER_MODELS["sd15"]
COMMITS = {"main": "a" * 40, "v2": "b" * 40}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        _, known, rest = path.partition(f"/{REPOSITORY}")
        _, action, revision, name = [*rest.split("/", 3), "", "", ""][:4]
        commit = COMMITS.get(revision or "main", revision)
        if not known or commit not in self.server.folders:
            code = "RevisionNotFound" if known else "RepoNotFound"
            return self.reply(b"", 404, {"X-Error-Code": code})
        folder = self.server.folders[commit]
        if action == "resolve":
            if self.server.gated:
                return self.reply(b"", 403, {"X-Error-Code": "GatedRepo"})
            if self.server.broken and name.endswith(".safetensors"):
                return self.reply(b"", 403)
            if self.command == "GET":
                self.server.downloaded.append(name)
            content = (folder / name).read_bytes()
            etag = hashlib.sha256(content).hexdigest()
            return self.reply(content, 200, {"X-Repo-Commit": commit, "ETag": etag})
        sizes = {p.relative_to(folder).as_posix(): p.stat().st_size for p in folder.rglob("*.*")}
        if action == "tree":
            answer = [{"type": "file", "path": n, "size": sizes[n], "oid": "0"} for n in sizes]
        else:
            siblings = [{"rfilename": name, "size": size} for name, size in sizes.items()]
            answer = {"id": REPOSITORY, "sha": commit, "siblings": siblings}
        return self.reply(json.dumps(answer).encode())

    do_HEAD = do_GET

    def reply(self, body, status=200, headers=()):
        self.send_response(status)
        for header in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def published(saved, tmp_path_factory):
    """With the clutter of the real SD 1.5 repository."""
    folder = shutil.copytree(saved("sd"), tmp_path_factory.mktemp("hub") / "main")
    build_pipeline("sd").to(torch.float16).save_pretrained(folder, variant="fp16")
    (folder / "safety_checker").mkdir()
    for name in (
        "v1-5-pruned.safetensors",
        "v1-5-pruned.ckpt",
        "unet/diffusion_pytorch_model.bin",
        "unet/diffusion_pytorch_model.non_ema.safetensors",
        "safety_checker/model.fp16.safetensors",
    ):
        (folder / name).write_text("not needed")
    index = json.loads((folder / "model_index.json").read_text())
    index["safety_checker"] = ["stable_diffusion", "StableDiffusionSafetyChecker"]
    index["feature_extractor"] = ["transformers", "CLIPImageProcessor"]
    (folder / "model_index.json").write_text(json.dumps(index | {"requires_safety_checker": True}))
    return folder


@pytest.fixture
def hub(published, saved, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folders = {COMMITS["main"]: published, COMMITS["v2"]: saved("sd", 1)}
        server.downloaded, server.broken, server.gated = [], False, False
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_only_the_needed_files_are_downloaded_and_then_work_offline(hub, published, monkeypatch):
    pending = dict(pending_downloads(settings_for("sd15")))
    looked_at = len(hub.downloaded)
    assert all(name.endswith(".json") for name in hub.downloaded)
    online = opened("sd15")
    assert pending == {
        f"{REPOSITORY}/{name}": (published / name).stat().st_size
        for name in hub.downloaded[looked_at:]
    }
    assert sorted(name for name in hub.downloaded if not name.endswith(".json")) == [
        "text_encoder/model.fp16.safetensors",
        "unet/diffusion_pytorch_model.fp16.safetensors",
        "vae/diffusion_pytorch_model.fp16.safetensors",
    ]
    assert pending_downloads(settings_for("sd15")) == []
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    offline = opened(REPOSITORY)
    assert offline.identity == online.identity
    assert COMMITS["main"] in offline.notes()[0]
    assert gap(ours("sd15"), plain(build_pipeline("sd").to(torch.float16).to(torch.float32))) <= 1


def test_full_precision_takes_the_plain_files(hub):
    names = [name for name, _ in pending_downloads(settings_for("sd15", dtype="float32"))]
    assert f"{REPOSITORY}/unet/diffusion_pytorch_model.safetensors" in names
    assert not any("fp16" in name for name in names)


@pytest.mark.parametrize("revision", ["v2", COMMITS["v2"]])
def test_a_revision(revision, hub, saved):
    assert opened(REPOSITORY, revision=revision).identity == opened(saved("sd", 1)).identity
    assert "has no revision 'v3'" in refusal("sd15", revision="v3")


def test_the_parts_that_a_checkpoint_replaces_are_not_downloaded(hub, saved, tmp_path):
    shutil.copytree(saved("sd") / "unet", tmp_path / "checkpoint-1" / "unet")
    pipeline = build_pipeline("sd", 1)
    pipeline.unet = build_pipeline("sd").unet
    assert gap(ours(tmp_path / "checkpoint-1", base="sd15", revision="v2"), plain(pipeline)) <= 1
    assert not any(name.startswith("unet/diffusion") for name in hub.downloaded)


def test_a_model_that_cannot_be_had_is_named_with_the_remedies(hub, monkeypatch):
    message = refusal("sdxl")
    assert PAPER_MODELS["sdxl"] in message
    assert "arena-bench fetch" in message
    hub.broken = True
    assert f"{REPOSITORY} cannot be had" in refusal("sd15")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "cached copy" in refusal("sd15")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--scheduler=FlowMatchEulerDiscreteScheduler", "cannot stand in"),
        ("--lora=wide.safetensors", "does not fit"),
        ("--lora=foreign.safetensors", "matches nothing"),
        ("--negative-prompt=" + "a " * 300, "tokens over"),
        ("--motifs=long.json", "over the model's limit"),
        ("--width=100", "multiple of 8"),
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("command", ["check", "fetch"])
def test_what_the_configuration_shows_is_refused_before_the_weights_are_downloaded(
    command, option, message, hub, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for name, layer in (("wide", "conv_in"), ("foreign", "x_embedder")):
        factors = {f"unet.{layer}.lora_{half}.weight": torch.ones(3, 3) for half in "AB"}
        save_file(factors, f"{name}.safetensors")
    (tmp_path / "long.json").write_text(json.dumps({"thin-air": ["A kite" + ", a kite" * 70]}))
    arguments = [command, "--model=sd15", "--collection=studio", "--metrics=gram"]
    assert main([*arguments, option]) == 4
    assert message in " ".join(capsys.readouterr().err.split())
    assert not any(name.endswith(".safetensors") for name in hub.downloaded)


def test_a_gated_model_asks_for_its_licence_to_be_accepted(hub):
    hub.gated = True
    assert f"Accept its licence at https://huggingface.co/{REPOSITORY}" in refusal("sd15")


def test_a_mistyped_path_is_told_of_both_readings(hub, tmp_path, monkeypatch):
    (tmp_path / "runs" / "final").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    message = refusal("runs/finl")
    assert "no file or folder 'runs/finl'. Did you mean 'runs/final'?" in message
    assert "hub model runs/finl cannot be had" in message
