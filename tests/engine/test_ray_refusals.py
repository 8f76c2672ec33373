"""Clusters that cannot be had on loopback. Ray is a stand-in here, and is not even imported."""

import socket
import sys
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from arena_bench.engine import ray_actor, ray_workers
from arena_bench.engine.ray_actor import Actor, Credentials
from arena_bench.errors import InputError
from arena_bench.metrics.base import Metric
from arena_bench.settings import Settings


class RayError(Exception):
    pass


class GetTimeoutError(RayError):
    pass


class RayTaskError(RayError):
    cause = ImportError("no peft")


@pytest.fixture
def ray(monkeypatch):
    """One node with 8 CPUs and 3 GPUs, of which 2 are free."""
    errors = {error.__name__: error for error in (RayError, GetTimeoutError, RayTaskError)}
    ray = MagicMock(exceptions=SimpleNamespace(**errors))
    ray.is_initialized.return_value = False
    ray.get.return_value = None, {}
    ray.nodes.return_value = [{"Alive": True, "NodeID": "a", "Resources": {"CPU": 8, "GPU": 3}}]
    ray.cluster_resources.return_value = {"CPU": 8, "GPU": 3}
    ray.available_resources.return_value = {"CPU": 8, "GPU": 2}
    for name in ("", ".util", ".util.scheduling_strategies"):
        monkeypatch.setitem(sys.modules, f"ray{name}", ray)
    monkeypatch.setattr(ray_workers, "kept_to_this_machine", MagicMock())
    return ray


@pytest.fixture
def head():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


def refusal(**settings):
    with pytest.raises(InputError) as raised:
        ray_workers.start_ray_workers(Settings(**settings), (None, {}))
    return str(raised.value)


@pytest.mark.parametrize(
    ("is_local", "device", "here", "gpus"),
    [
        (False, "auto", "cpu", [1, 1]),
        (False, "cpu", "cuda", [0]),
        (True, "auto", "cuda", [1, 1]),
        (True, "auto", "cpu", [0]),
    ],
)
def test_where_workers_go(ray, head, monkeypatch, is_local, device, here, gpus):
    monkeypatch.setattr(ray_workers, "choose_device", lambda _: here)
    ray_workers.start_ray_workers(
        Settings(ray="local" if is_local else head, device=device), (None, {})
    )
    options = ray.remote.return_value.options
    assert [call.kwargs.get("num_gpus", 0) for call in options.call_args_list] == gpus
    assert options().remote().open.remote.call_args.args[-1] == any(gpus)


@pytest.mark.parametrize(("gpus", "cause"), [(0, "scaled to zero"), (3, "is taken")])
def test_with_no_free_gpu_no_worker_starts(ray, head, gpus, cause):
    ray.cluster_resources.return_value = {"CPU": 8, "GPU": gpus}
    ray.available_resources.return_value = {"CPU": 8}
    assert cause in refusal(ray=head)
    assert (ray.remote.called, ray.shutdown.called) == (False, True)


def test_a_gpu_that_torch_cannot_use_is_no_reason_to_use_the_cpu(monkeypatch):
    monkeypatch.setattr(ray_actor, "choose_device", lambda: "cpu")
    with pytest.raises(InputError, match="GPU build of PyTorch"):
        Actor().open(Settings(), ".", Credentials({}), on_gpu=True)


def test_one_gpu_cannot_be_chosen(ray):
    assert "CUDA_VISIBLE_DEVICES" in refusal(ray="local", device="cuda:1")


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1:8265", "127.0.0.1:port", ":1"])
def test_a_malformed_address_is_refused(ray, address):
    assert "is not the address of a Ray cluster" in refusal(ray=address)


@pytest.mark.parametrize("address", ["127.0.0.1:10001", "127.0.0.1:8265", "ray://127.0.0.1:6379"])
def test_the_port_of_another_of_rays_services_is_named(ray, monkeypatch, address):
    monkeypatch.setattr(socket, "create_connection", MagicMock())  # These ports are not ours.
    assert "is the port of Ray's" in refusal(ray=address)


@pytest.mark.parametrize("scheme", ["", "ray://"])
def test_a_dead_address_is_refused_without_waiting_for_ray(ray, scheme):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"{scheme}127.0.0.1:{unheard.getsockname()[1]}"
        assert f"No Ray cluster answers at {address}" in refusal(ray=address)
    assert not ray.init.called


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (ValueError("Install `ray[client]`."), 'pip install "ray[client]"'),
        (ConnectionAbortedError("Starting Ray client server failed"), "Run again"),
        (ConnectionError("timeout"), "could not be joined (timeout). Set `ray` to"),
    ],
)
def test_a_client_that_cannot_join_is_told_why(ray, head, error, remedy):
    ray.init.side_effect = error
    assert remedy in refusal(ray=f"ray://{head}")


@pytest.mark.parametrize("change", [{"definition": "other"}, {"probe": ((1, 0), (0, 2))}])
def test_a_worker_with_another_version_of_a_metric_is_refused(ray, head, change):
    ours = Metric("ours", True, "", "same", load=None, probe=((1, 0), (0, 1)))
    ray.get.return_value = None, {"ours": replace(ours, **change)}
    with pytest.raises(InputError, match="has different weights for ours"):
        ray_workers.start_ray_workers(Settings(ray=head), (None, {"ours": ours}))


def test_the_callers_own_ray_is_left_running(ray, head):
    ray.is_initialized.return_value = True
    assert "connected to Ray already" in refusal(ray=head)
    assert not ray.shutdown.called


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (GetTimeoutError(), "raise `timeout`"),
        (RayError(), "Install the same arena-bench"),
        (RayTaskError(), "ImportError: no peft"),
    ],
)
def test_a_worker_that_does_not_start_is_told_apart(ray, head, error, remedy):
    ray.get.side_effect = error
    assert remedy in refusal(ray=head)
    assert ray.shutdown.called


@pytest.mark.parametrize(
    ("model", "lent"),
    [("sana", {}), ("openai:x", {"OPENAI_API_KEY": "sk-0123456789", "OPENAI_BASE_URL": ""})],
)
def test_only_the_credentials_that_the_model_needs_are_lent(monkeypatch, model, lent):
    monkeypatch.setenv("HF_TOKEN", "hf_0123456789")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    credentials = Credentials.of_this_machine(Settings(model=model))
    assert credentials.environment == {"HF_TOKEN": "hf_0123456789"} | lent
    assert "0123" not in repr(credentials)
