import dataclasses
import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file, save_file

from arena_bench.errors import InputError
from arena_bench.metrics import registry
from arena_bench.metrics.registry import check_metric_names, open_metrics, pending_downloads
from arena_bench.settings import Settings
from tests.metrics.pictures import load_scorer

CONTENT = b"the published weights"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Publisher(BaseHTTPRequestHandler):
    """Serves one file at every path, with the headers that the hub's client needs."""

    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", f'"{SHA256}"')
        self.send_header("X-Repo-Commit", registry.METRICS["gram"].weights.revision)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    """Stands in for both the hub and torchvision's server, with every cache in `tmp_path`."""
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.content, server.status, server.requests = CONTENT, 200, 0
        url = f"http://127.0.0.1:{server.server_port}"
        for name, changes in {"gram": {}, "lpips": {"folder_url": url}}.items():
            published = dataclasses.replace(
                registry.METRICS[name].weights, sha256=SHA256, **changes
            )
            row = registry.METRICS[name]._replace(weights=published)
            monkeypatch.setitem(registry.METRICS, name, row)
        download = huggingface_hub.hf_hub_download
        monkeypatch.setattr(
            huggingface_hub, "hf_hub_download", lambda *a, **k: download(*a, **k, endpoint=url)
        )
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "none")
        monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "arena"))
        monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def resnet_weights(gram):
    return registry.METRICS["gram"].weights.cached()


def files_holding(folder, content):
    return [path for path in folder.rglob("*") if path.is_file() and path.read_bytes() == content]


def test_an_unknown_metric_suggests_the_nearest():
    with pytest.raises(InputError, match=r"(?s)'lpip'\. Did you mean 'lpips'.*'CLIP'.*'clip'\?"):
        check_metric_names(["gram", "lpip", "CLIP"])


def test_each_metric_has_a_setting_for_its_weights():
    settings = {name for name in vars(Settings()) if name.endswith("_weights")}
    assert settings == {f"{name}_weights" for name in registry.METRICS}


@pytest.mark.parametrize("name", ["gram", "lpips"])
def test_weights_are_downloaded_once(publisher, name):
    settings = Settings(metrics=(name,))
    [(label, size)] = pending_downloads(settings)
    assert (label.split()[0], size) == (name, registry.METRICS[name].weights.size)
    assert publisher.requests == 0
    assert open_metrics(settings)[name].weights_sha256 == SHA256
    requests = publisher.requests
    assert pending_downloads(settings) == []
    open_metrics(settings)
    assert publisher.requests == requests > 0


@pytest.mark.parametrize("name", ["gram", "lpips"])
def test_a_broken_download_is_not_kept(publisher, tmp_path, name):
    publisher.content = b"<html>sign in</html>"
    with pytest.raises(InputError, match=f"weights for {name} could not be downloaded.*SHA"):
        open_metrics(Settings(metrics=(name,)))
    assert files_holding(tmp_path, publisher.content) == []


@pytest.mark.parametrize("name", ["gram", "lpips"])
def test_a_damaged_copy_is_replaced(publisher, name):
    open_metrics(Settings(metrics=(name,)))
    path = registry.METRICS[name].weights.cached()
    path.chmod(0o644)
    path.write_bytes(CONTENT[:5])
    open_metrics(Settings(metrics=(name,)))
    assert path.read_bytes() == CONTENT


def test_torchvisions_own_copy_is_used(publisher, tmp_path):
    copy = tmp_path / "torch/hub/checkpoints/alexnet-owt-7be5be79.pth"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    assert not open_metrics(Settings(metrics=("lpips",)))["lpips"].higher_is_closer
    assert publisher.requests == 0


def test_all_missing_weights_are_listed_with_their_remedies(publisher, tmp_path):
    publisher.status = 404
    with pytest.raises(InputError) as raised:
        open_metrics(Settings(metrics=("gram", "lpips", "csd"), csd_weights=tmp_path / "absent"))
    for problem, name in zip(raised.value.problems, ["gram", "lpips", "csd"], strict=True):
        assert f"--arena-{name}-weights" in problem
        assert registry.METRICS[name].weights.origin in problem


def test_the_definition_follows_the_weights_and_not_their_place(resnet_weights, tmp_path):
    def definition(weights):
        return open_metrics(Settings(metrics=("gram",), gram_weights=weights))["gram"].definition

    copy = shutil.copy(resnet_weights, tmp_path / "model.safetensors")
    assert definition(None) == definition(copy) == definition(tmp_path)
    copy.write_bytes(b"other weights")
    assert definition(None) != definition(copy)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda tensors: tensors.pop("bn1.bias"), "1 missing, such as bn1.bias"),
        (lambda tensors: tensors.update(extra=torch.ones(1)), "1 unexpected, such as extra"),
        (lambda tensors: tensors.update({"bn1.bias": torch.ones(3)}), "1 of the wrong shape"),
        (lambda tensors: tensors["bn1.bias"].fill_(torch.nan), "1 not finite"),
    ],
)
def test_weights_load_strictly(resnet_weights, tmp_path, damage, message):
    tensors = {name: tensor.clone() for name, tensor in load_file(resnet_weights).items()}
    damage(tensors)
    save_file(tensors, tmp_path / "w")
    with pytest.raises(InputError, match=message):
        load_scorer("gram", tmp_path / "w")


@pytest.mark.parametrize(
    "content", [b"", b"version https://git-lfs\n", b"\xff\0\0\0\0\0\0\0{", b"PK\x03\x04 cut short"]
)
def test_an_unreadable_file_is_named(tmp_path, content):
    (tmp_path / "w.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"w\.bin does not hold the weights for dino"):
        load_scorer("dino", tmp_path / "w.bin")


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_code_is_never_run(tmp_path, zipped):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(
        {"conv1.weight": MakesFolder()}, tmp_path / "w.pth", _use_new_zipfile_serialization=zipped
    )
    with pytest.raises(InputError, match="code is never run"):
        load_scorer("gram", tmp_path / "w.pth")
    assert not (tmp_path / "ran").exists()


def test_opening_imports_no_torch_and_gives_metrics_that_travel(gram):
    script = (
        "import pickle, sys\n"
        "from arena_bench.metrics.registry import Settings, open_metrics\n"
        "sys.stdout.buffer.write(pickle.dumps(open_metrics(Settings(metrics=('gram',)))))\n"
        "assert 'torch' not in sys.modules"
    )
    output = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout
    assert pickle.loads(output)["gram"].weights_sha256 == registry.METRICS["gram"].weights.sha256
