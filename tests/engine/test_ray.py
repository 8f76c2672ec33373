"""A real Ray cluster on loopback: a head and a second node."""

import os
import secrets
import shutil
import tempfile
from functools import partial
from pathlib import Path

import pytest

from arena_bench.engine.ray_workers import start_ray_workers, without_usage_reporter
from arena_bench.errors import InputError
from arena_bench.settings import Settings
from tests.support.project import IMAGES, REPOSITORY, round_scores, text_of, verdicts

# The first worker waits until the second has joined in.
ON_WORKERS = """
import os, signal, time
def generate(prompts, seeds):
    with open("log", "a") as log:
        log.write(f"{{os.getpid()}}\\n")
    deadline = time.monotonic() + 60
    while len(set(calls := open("log").read().split())) < 2:
        assert time.monotonic() < deadline, "no second worker"
        time.sleep(0.05)
    if {dying}:
        os.kill(os.getpid(), signal.SIGKILL)
    return leaky(prompts, seeds)
generate.fingerprint = {fingerprint}
"""


@pytest.fixture(scope="module")
def address():
    # Ray's socket paths must be short.
    folder = tempfile.mkdtemp(prefix="ray")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(REPOSITORY))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every node on loopback.
        node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1"}
        node["object_store_memory"] = 100 * 2**20
        from ray.cluster_utils import Cluster

        # Ray reads that variable once, and another test may have imported it.
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        cluster = Cluster()
        with without_usage_reporter():
            cluster.add_node(**node, include_dashboard=False)
        cluster.add_node(**node)
        yield cluster.address
        cluster.shutdown()
    shutil.rmtree(folder, ignore_errors=True)


def run(project, address, dying="False", fingerprint="'leaky'"):
    model = project.write_model(ON_WORKERS.format(dying=dying, fingerprint=fingerprint))
    return run_on_cpus(project, model, address)


def run_on_cpus(project, model, address):
    return project.run(model, f"--arena-ray={address}", "--arena-device=cpu", "--arena-store=store")


@pytest.mark.parametrize(
    "dying",
    ["False", "len(calls) > 8 and str(os.getpid()) == min(calls)"],
    ids=["whole", "one killed"],
)
def test_two_nodes_give_the_verdicts_of_a_local_run(project, address, dying):
    project.run("leaky", "--arena-out=local")
    assert run(project, address, dying).ret == 1
    report, local = project.report(), project.report("local")
    workers = set((project.path / "log").read_text().split())
    assert len(workers - {str(os.getpid())}) == 2
    assert verdicts(report) == verdicts(local)
    assert round_scores(report) == pytest.approx(round_scores(local), abs=1e-5)
    assert report["images"]["generated"] == IMAGES
    assert any("was lost" in note for note in report["notes"]) == (dying != "False")


def test_losing_every_worker_is_an_error(project, address):
    result = run(project, address, dying="True")
    assert (result.ret, project.report()["verdict"]) == (1, "error")
    assert "No worker is left" in text_of(result)


def test_a_worker_with_different_weights_is_refused(project, address):
    result = run(project, address, fingerprint="str(os.getpid())")
    assert result.ret == 4
    assert "has different weights for the model" in text_of(result)
    assert not (project.path / "log").exists()


def test_a_cluster_with_no_gpu_renders_nothing_unless_told_to(project, address):
    result = project.run("clean", f"--arena-ray={address}", "--arena-store=store")
    assert result.ret == 4
    assert "scaled to zero" in text_of(result)
    assert not list(project.path.glob("store/renders/*/*"))


def test_workers_get_the_hub_token_and_nothing_shows_it(project, address, monkeypatch):
    token = f"hf_{secrets.token_hex()}"
    monkeypatch.setenv("HF_TOKEN", token)  # After the nodes started, so they do not inherit it.
    model = project.write_model(
        "import os\ndef generate(prompts, seeds):\n"
        "    raise ValueError(f'{os.environ[\"HF_TOKEN\"]} has no access')"
    )
    result = run_on_cpus(project, model, address)
    assert "[key] has no access" in text_of(result)
    assert token not in text_of(result)
    logs = list(Path(os.environ["RAY_TMPDIR"]).glob("ray/session_2*/logs/**/*"))
    assert logs
    for path in filter(Path.is_file, [*project.path.rglob("*"), *logs]):
        assert token.encode() not in path.read_bytes(), path


def test_another_version_of_ray_is_named(address, monkeypatch):
    import ray

    theirs = ray.__version__
    monkeypatch.setattr(ray, "__version__", "2.0.1")
    with pytest.raises(InputError, match=f"runs Ray {theirs} on Python 3.*runs Ray 2.0.1 on"):
        start_ray_workers(Settings(ray=address), {})


def test_a_machine_outside_the_cluster_is_told_to_use_the_client(address, monkeypatch):
    from ray._private import services

    # Ray's own search for a node on this machine, given no time to find one.
    search = partial(services.get_node_to_connect_for_driver, timeout_seconds=0)
    monkeypatch.setattr(services, "get_node_to_connect_for_driver", search)
    with pytest.raises(InputError, match=r"no node on this machine.*ray://127.0.0.1:10001"):
        start_ray_workers(Settings(ray=address), {})


def test_local_starts_and_stops_its_own_ray(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    process = project.start(
        "clean", "--arena-ray=local", "--arena-store=store", "-k", "entry_trial"
    )
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert project.report()["images"]["generated"] == 32
