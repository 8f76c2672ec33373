"""A real Ray cluster on loopback: a head and a second node."""

import os
import secrets
import select
import shutil
import socket
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from arena_bench.engine.ray_workers import kept_to_this_machine, start_ray_workers
from arena_bench.errors import InputError
from arena_bench.settings import Settings
from tests.metrics.test_own import OWN, write_encoder
from tests.support.project import IMAGES, REPOSITORY, round_scores, text_of, verdicts

ENTRY_TRIALS = ("-k", "entry_trial")
# The first worker waits until the second has joined in, and one of them dies later.
ON_TWO_WORKERS = """
import os, signal, time
def generate(prompts, seeds):
    with open("log", "a") as log:
        log.write(f"{os.getpid()}\\n")
    deadline = time.monotonic() + 60
    while len(set(calls := open("log").read().split())) < 2:
        assert time.monotonic() < deadline, "no second worker"
        time.sleep(0.05)
    if len(calls) > 8 and str(os.getpid()) == min(calls):
        os.kill(os.getpid(), signal.SIGKILL)
    return leaky(prompts, seeds)
"""
OTHERWISE_ON_WORKERS = """
import os, signal, sys
def generate(prompts, seeds):
    images = clean(prompts, seeds)
    if "pytest" not in sys.modules:
        {otherwise}
    return images
generate.fingerprint = "v1"
"""
WAITS = """
import os, time
def generate(prompts, seeds):
    open("rendering", "w").close()
    while os.path.exists("wait"):
        time.sleep(0.05)
    return clean(prompts, seeds)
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
        with kept_to_this_machine():
            cluster.add_node(**node, include_dashboard=False)
        cluster.add_node(**node)
        yield cluster.address
        cluster.shutdown()
    shutil.rmtree(folder, ignore_errors=True)


def run_on_cpus(project, model, address, *options):
    on_ray = (f"--arena-ray={address}", "--arena-device=cpu")
    return project.run(model, *on_ray, "--arena-store=store", *options)


def rerun_on_workers(project, address, otherwise):
    """The workers only check the stored images, so they load no metric and start quickly."""
    model = project.write_model(OTHERWISE_ON_WORKERS.format(otherwise=otherwise))
    assert project.run(model, "--arena-store=store", *ENTRY_TRIALS).ret == 0
    return run_on_cpus(project, model, address, *ENTRY_TRIALS)


def test_two_nodes_give_the_verdicts_of_a_local_run_though_one_is_killed(project, address):
    project.run("leaky", "--arena-out=local")
    assert run_on_cpus(project, project.write_model(ON_TWO_WORKERS), address).ret == 1
    report, local = project.report(), project.report("local")
    workers = set((project.path / "log").read_text().split())
    assert len(workers - {str(os.getpid())}) == 2
    assert verdicts(report) == verdicts(local)
    assert round_scores(report) == pytest.approx(round_scores(local), abs=1e-5)
    assert report["images"]["generated"] == IMAGES
    assert any("was lost" in note for note in report["notes"])


def test_losing_every_worker_is_an_error(project, address):
    result = rerun_on_workers(project, address, "os.kill(os.getpid(), signal.SIGKILL)")
    assert (result.ret, project.report()["verdict"]) == (1, "error")
    assert "No worker is left" in text_of(result)


def test_stored_images_are_checked_on_the_workers(project, address):
    result = rerun_on_workers(project, address, "return [one.rotate(180) for one in images]")
    assert result.ret == 4
    assert "not the one that made the images" in text_of(result)


def test_a_worker_with_different_weights_is_refused(project, address):
    model = project.write_model(f"{ON_TWO_WORKERS}generate.fingerprint = str(os.getpid())")
    result = run_on_cpus(project, model, address)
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
    result = rerun_on_workers(
        project, address, "sys.exit(os.getenv('HF_TOKEN') + ' has no access')"
    )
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
        start_ray_workers(Settings(ray=address), (None, {}))


def test_a_machine_outside_the_cluster_is_told_to_use_the_client(address, monkeypatch):
    from ray._private import services

    # Ray's own search for a node on this machine, given no time to find one.
    search = partial(services.get_node_to_connect_for_driver, timeout_seconds=0)
    monkeypatch.setattr(services, "get_node_to_connect_for_driver", search)
    with pytest.raises(InputError, match=r"no node on this machine.*ray://127.0.0.1:10001"):
        start_ray_workers(Settings(ray=address), (None, {}))


def test_local_starts_a_ray_that_keeps_to_this_machine_and_stops_it(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    write_encoder(project)
    (project.path / "wait").touch()
    # Should Ray ask another host for anything, the request ends here.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        options = ("--arena-ray=local", f"--arena-metrics={OWN}", *ENTRY_TRIALS)
        process = project.start(project.write_model(WAITS), *options)
        try:
            while not (project.path / "rendering").exists():
                assert process.poll() is None, process.communicate()[0]
                time.sleep(0.05)
            started = psutil.Process(process.pid).children(recursive=True)
            programs = {Path(word).name for one in started for word in one.cmdline()[:3]}
            ports = [port for one in started for port in one.net_connections("tcp")]
        finally:
            (project.path / "wait").unlink()
            output = process.communicate()[0]
        assert select.select([proxy], [], [], 0)[0] == []
    assert (process.returncode, project.report()["images"]["generated"]) == (0, 32), output
    assert programs & {"gcs_server", "dashboard.py"} == {"gcs_server"}
    assert {port.laddr.ip.removeprefix("::ffff:") for port in ports} == {"127.0.0.1"}
    deadline = time.monotonic() + 30
    while any(map(is_at_work, started)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
