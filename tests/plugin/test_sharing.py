"""What two runs, or a test and the engine, may both reach for."""

import time

import pytest

from arena_bench import api
from arena_bench.cli.main import main
from tests.support.project import spec, text_of

WAITS = """
import threading
open("started", "w").close()
threading.Event().wait()
"""
DETECTS_OVERLAP = """
import threading, time
busy = threading.Lock()
def generate(prompts, seeds):
    assert busy.acquire(blocking=False), "two calls at once"
    time.sleep(0.01)
    busy.release()
    return clean(prompts, seeds)
"""
RENDERS = """
from arena_bench.protocol.works import Shot
def test_own_renders(arena_generator):
    for seed in range(10):
        assert arena_generator.render([Shot("A street.", seed)])[0].size == (64, 64)
"""


def test_a_second_run_into_one_folder_is_refused_until_the_first_is_gone(project, capsys):
    first = project.start(project.write_model(WAITS))
    try:
        while not (project.path / "started").exists():
            assert first.poll() is None
            time.sleep(0.05)
        claimed = (project.out / "report.json").stat()
        second = project.run("clean")
        assert second.ret == 4
        assert "Another run is writing" in text_of(second)
        assert project.run("clean", "--nonesuch").ret == 4
        assert main(["run", "--model", spec("clean")]) == 4
        assert main(["track", spec("clean"), spec("clean"), f"--out={project.out}"]) == 4
        assert capsys.readouterr().err.count("Another run is writing") >= 2
        with pytest.raises(api.InputError, match="Another run is writing"):
            api.audit(spec("clean"))
        assert (project.out / "report.json").stat().st_mtime_ns == claimed.st_mtime_ns
    finally:
        first.kill()
        first.communicate()
    assert project.run("clean", "-k", "entry_trial").ret == 0


def test_a_users_test_may_render_while_the_engine_does(project):
    (project.path / "benchmarks" / "test_0_own.py").write_text(RENDERS)
    model = project.write_model(DETECTS_OVERLAP)
    result = project.run(model, "-k", "own_renders or entry_trial", "--arena-batch-size=1")
    result.assert_outcomes(passed=9, deselected=82)
