"""Real processes and real signals."""

import multiprocessing
import os
import random
import signal
import sys
import time
from collections import Counter

import pytest

from tests.support.project import IMAGES, round_scores, run_pytest_in, verdicts

BATCH = 4
# One batch rendering, one waiting, and one being saved.
IN_FLIGHT = 3 * BATCH
# An image that the store has is rendered only for the spot check, which is not logged.
LOGGED = """
import time
from pathlib import Path
from arena_bench.engine.store import Store, image_name
from arena_bench.files import digest_of
def generate(prompts, seeds):
    fingerprint = digest_of(f"py:{__name__}:generate", "leaky")
    shots = map(Shot, prompts, seeds)
    new = [s for s in shots if not Store(Path("store")).find(image_name(fingerprint, s))]
    with open("log", "a") as log:
        log.writelines(f"{shot.seed}\\n" for shot in new)
    time.sleep(0.01)
    return leaky(prompts, seeds)
generate.fingerprint = "leaky"
"""


@pytest.fixture(scope="module")
def processes():
    """Forks from a server that has imported torch, so that a start costs little."""
    context = multiprocessing.get_context("forkserver")
    ours = ["plugin.run", "metrics.gram", "metrics.trained", "canary.plants", "generators.function"]
    libraries = ["pytest", "pytest_benchmark.plugin", "huggingface_hub.file_download", "jinja2"]
    context.set_forkserver_preload(
        [*libraries, "scipy.special", *(f"arena_bench.{name}" for name in ours)]
    )
    return context


def start(processes, project, model, *options):
    arguments = ["benchmarks", "--model", model, f"--arena-batch-size={BATCH}", *options]
    process = processes.Process(
        target=run_pytest_in, args=(project.path, arguments, dict(os.environ))
    )
    process.start()
    return process


def rendered(project):
    log = project.path / "log"
    return log.read_text().split() if log.exists() else []


def wait_for_images(project, process, count):
    deadline = time.monotonic() + 120
    while len(rendered(project)) < count:
        assert process.is_alive()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_killed_at_twenty_random_moments_a_run_resumes_to_the_same_result(project, processes):
    model, chance = project.write_model(LOGGED), random.Random(0)
    project.run("leaky")
    whole = project.report()
    for stop in [signal.SIGKILL, signal.SIGTERM] * 10:
        process = start(processes, project, model, "--arena-store=store")
        wait_for_images(project, process, len(rendered(project)) + chance.randint(1, 16))
        time.sleep(chance.uniform(0, 0.015))
        os.kill(process.pid, stop)
        process.join()
        assert project.report()["verdict"] == "error"
    kept = len(list((project.path / "store").rglob("*.png")))
    assert kept > 0
    assert project.run(model, "--arena-store=store").ret == 1
    resumed = project.report()
    assert resumed["images"] == {"generated": IMAGES - kept, "reused": kept}
    assert verdicts(resumed) == verdicts(whole)
    assert round_scores(resumed) == pytest.approx(round_scores(whole), abs=1e-5)
    assert len(rendered(project)) <= IMAGES + 20 * IN_FLIGHT


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_keeps_the_batches_in_flight_and_says_how_to_resume(project, processes):
    model = project.write_model(LOGGED)
    # One case, so that the signal finds pytest waiting: it cannot report one at every bytecode.
    process = start(processes, project, model, "--arena-store=store", "-k", "test_model")
    wait_for_images(project, process, 40)
    os.kill(process.pid, signal.SIGINT)
    process.join()
    report = project.report()
    assert (process.exitcode, report["verdict"]) == (2, "error")
    assert "The same command resumes it" in report["findings"][-1]["message"]
    kept = len(rendered(project))
    assert project.run(model, "--arena-store=store").ret == 1
    assert set(Counter(rendered(project)).values()) == {1}
    assert project.report()["images"] == {"generated": IMAGES - kept, "reused": kept}


def test_two_runs_share_one_store_at_once(project, processes):
    model = project.write_model(LOGGED)
    project.run("leaky", "--arena-out=alone")
    runs = [
        start(processes, project, model, "--arena-store=store", f"--arena-out={out}")
        for out in ("a", "b")
    ]
    for process, out in zip(runs, "ab", strict=True):
        process.join()
        report, alone = project.report(out), project.report("alone")
        assert (process.exitcode, verdicts(report)) == (1, verdicts(alone))
        assert round_scores(report) == pytest.approx(round_scores(alone), abs=1e-5)
