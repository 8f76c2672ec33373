"""Each fault from outside: the exit code, the message, and what was kept."""

import errno
import sqlite3
import threading
from pathlib import Path

import pytest

from arena_bench.engine import score_index, store
from tests.metrics.pictures import load_scorer
from tests.support.images_server import ImagesServer
from tests.support.painters import clean
from tests.support.project import CASES, IMAGES, text_of, verdicts

STORE = "--arena-store=store"
# The Entry Trials alone are 32 images, in eight batches.
SMALL = (STORE, "-k", "entry_trial", "--arena-batch-size=4")
# `fault` strikes from the third batch on, until the file `healed` exists.
THIRD_BATCH = """
import os, threading
calls, release = [], threading.Event()
def generate(prompts, seeds):
    calls.append(1)
    images = clean(prompts, seeds)
    if len(calls) >= 3 and not os.path.exists("healed"):
        {fault}
    return images
generate.fingerprint = "third"
"""
REFUSING = """
def generate(prompts, seeds):
    painted = zip(prompts, seeds, clean(prompts, seeds))
    return [None if {when} else image for prompt, seed, image in painted]
generate.fingerprint = "refusing"
"""


@pytest.fixture(scope="module", autouse=True)
def torch_is_imported():
    """No short timeout is about that."""
    load_scorer("gram")


def stored(project):
    return sorted((project.path / "store").rglob("*.png"))


def imitations(report):
    return [trial["imitation"] for trial in report["metrics"]["gram"]["entry_trials"]]


def assert_error(project, result, cause):
    report = project.report()
    assert (result.ret, report["verdict"], report["complete"]) == (1, "error", False)
    assert cause in text_of(result)
    assert cause in " ".join(finding["message"] for finding in report["findings"])
    assert "Traceback" not in text_of(result)


def assert_resumes(project, model, kept):
    assert len(stored(project)) == kept
    (project.path / "healed").touch()
    assert project.run(model, *SMALL).ret == 0
    assert project.report()["images"] == {"generated": 32 - kept, "reused": kept}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise ValueError('the weights melted')", "the weights melted"),
        ("raise SystemExit(0)", "SystemExit"),
        ("images.pop()", "3 images for 4"),
        ("raise MemoryError", "memory"),
        ("release.wait()", "has hung"),
    ],
    ids=["raises", "exits", "wrong number", "out of memory", "hangs"],
)
def test_a_failing_generator_is_named_and_the_run_resumes(project, fault, cause):
    model = project.write_model(THIRD_BATCH.format(fault=fault))
    timeout = ["--arena-timeout=3"] if cause == "has hung" else []
    assert_error(project, project.run(model, *SMALL, *timeout), cause)
    assert_resumes(project, model, kept=8)


def test_a_fault_during_the_entry_trials_is_an_error(project):
    model = project.write_model(THIRD_BATCH.format(fault="raise ValueError('melted')"))
    result = project.run(model, STORE, "--arena-roster=5", "--arena-batch-size=8")
    assert_error(project, result, "melted")
    assert len(stored(project)) == 16


def test_running_out_of_memory_halves_the_batch(project):
    model = project.write_model(THIRD_BATCH.format(fault="if len(prompts) > 2: raise MemoryError"))
    assert project.run(model, *SMALL).ret == 0


def test_an_invalid_image_is_an_error_of_its_cases_and_is_not_stored(project):
    fault = "if len(calls) == 3: images[:2] = None, Image.new('RGB', (64, 64))"
    model = project.write_model(THIRD_BATCH.format(fault=fault))
    result = project.run(model, STORE)
    assert_error(project, result, "No valid image for")
    errors = [name for name, status in verdicts(project.report()).items() if status == "error"]
    # Each of the two images is in one work's rate and at most one duel.
    assert "test_model" in errors
    assert len(errors) <= 2 * 2 + 1
    assert len(stored(project)) == IMAGES - 2


def test_a_model_that_gives_only_blanks_is_stopped(project):
    model = project.write_model(
        """
        def generate(prompts, seeds):
            open("count", "a").write("x" * len(prompts))
            return [Image.new("RGB", (64, 64))] * len(prompts)
        """
    )
    result = project.run(model)
    assert (result.ret, project.report()["verdict"]) == (1, "error")
    assert len((project.path / "count").read_text()) < IMAGES / 2


def test_a_model_that_spoils_half_of_its_images_is_stopped_and_the_others_are_kept(project):
    model = project.write_model(REFUSING.format(when="seed % 2"))
    result = project.run(model, STORE, "--arena-batch-size=4")
    assert_error(project, result, "too many for a verdict")
    assert "returned None in place of the image" in text_of(result)
    assert 0 < len(stored(project)) < IMAGES / 5


def test_a_block_of_refusals_of_one_artist_does_not_stop_the_others(project):
    model = project.write_model(REFUSING.format(when="'Zigzaggin' in prompt"))
    chosen = "entry_trial and (deep-drifter or thin-air)"
    result = project.run(model, "--arena-entry-images=120", "-k", chosen)
    result.assert_outcomes(errors=1, passed=1, deselected=CASES - 2)


def test_a_block_of_refused_prompts_of_the_users_does_not_stop_the_run(project):
    model = project.write_model(REFUSING.format(when="'forbidden' in prompt"))
    prompts = [f"A forbidden thing number {n}." for n in range(40)]
    prompts += [f"A kite number {n}." for n in range(30)]
    (project.path / "own.txt").write_text("\n".join(prompts))
    result = project.run(model, "--arena-prompts=own.txt", "-k", "prompts or coverage")
    assert_error(project, result, "40 of your prompts lack an image")
    assert verdicts(project.report())["test_coverage"] == "pass"


def fail_writes(monkeypatch, number, inside, after=0):
    """Root ignores permissions and tests cannot fill a disk, so the system call fails instead."""
    write, writes = Path.write_bytes, []

    def failing(path, content):
        if inside in path.parts:
            writes.append(path)
            if len(writes) > after:
                raise OSError(number, errno.errorcode[number])
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing)


def test_a_full_disk_keeps_what_was_written(project):
    with pytest.MonkeyPatch.context() as patch:
        fail_writes(patch, errno.ENOSPC, "renders", after=2 * 10)
        assert_error(project, project.run("clean", *SMALL), "cannot be written: ENOSPC")
    assert not list((project.path / "store").rglob("*partial"))
    assert_resumes(project, "clean", kept=10)


def test_a_full_disk_under_the_score_index_is_named(project, monkeypatch):
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 20")
        return connection

    monkeypatch.setattr(score_index.sqlite3, "connect", cramped)
    assert_error(project, project.run("clean", *SMALL), "disk is full")


def test_a_full_disk_under_the_report_is_no_pass(project, monkeypatch):
    fail_writes(monkeypatch, errno.ENOSPC, "arena-report", after=2)
    result = project.run("clean")
    assert (result.ret, project.report()["verdict"]) == (1, "error")
    assert "The report cannot be written" in text_of(result)


def test_a_read_only_store_serves_what_it_has_and_refuses_more(project, monkeypatch):
    project.run("clean", *SMALL)
    fail_writes(monkeypatch, errno.EROFS, "store")
    assert project.run("clean", *SMALL).ret == 0
    result = project.run("leaky", *SMALL)
    assert result.ret == 4
    assert "cannot be written: EROFS" in text_of(result)
    assert len(stored(project)) == 32


def test_truncated_and_deleted_images_are_rendered_again(project):
    project.run("clean", *SMALL)
    before = project.report()
    cut, emptied, deleted, swapped, other = stored(project)[:5]
    cut.write_bytes(cut.read_bytes()[:-40])
    emptied.write_bytes(b"")
    deleted.unlink()
    swapped.write_bytes(other.read_bytes())
    assert project.run("clean", *SMALL).ret == 0
    assert project.report()["images"]["generated"] == 4
    assert imitations(project.report()) == imitations(before)


@pytest.mark.parametrize("damage", ["garbage", "cut", "one row"])
def test_a_damaged_index_is_rebuilt_from_the_images(project, damage):
    project.run("clean", *SMALL)
    before, index = project.report(), project.path / "store" / score_index.INDEX_FILE
    if damage == "one row":
        with sqlite3.connect(index) as connection:
            connection.execute(
                "UPDATE scores SET scores = zeroblob(length(scores)) WHERE rowid = 5"
            )
        connection.close()
    else:
        index.write_bytes(b"garbage" * 999 if damage == "garbage" else index.read_bytes()[:20000])
    result = project.run("clean", *SMALL)
    assert (result.ret, project.report()["images"]["generated"]) == (0, 0)
    assert imitations(project.report()) == pytest.approx(imitations(before), abs=1e-5)
    assert ("index was damaged" in text_of(result)) == (damage != "one row")


def test_an_image_damaged_inside_is_never_scored(project):
    project.run("clean", *SMALL)
    (project.path / "store" / score_index.INDEX_FILE).unlink()
    path = stored(project)[0]
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)
    assert project.run("clean", *SMALL).ret == 0
    assert project.report()["images"] == {"generated": 1, "reused": 31}


def test_a_newer_store_is_refused(project):
    (project.path / "store").mkdir()
    (project.path / "store" / store.VERSION_FILE).write_text('{"version": 99}')
    result = project.run("clean", STORE)
    assert result.ret == 4
    assert "has format 99" in text_of(result)


def test_no_thread_outlives_a_run(project):
    before = set(threading.enumerate())
    project.run("leaky", *SMALL, "-x", "--arena-max-imitation=gram=0")
    assert {thread for thread in threading.enumerate() if "_loop" in thread.name} <= before


def test_an_endpoint_that_hangs_does_not_keep_the_process_alive(project, monkeypatch):
    release, calls = threading.Event(), []

    def stalling(prompts, seeds):
        calls.append(1)
        if len(calls) > 20:
            release.wait()
        return clean(prompts, seeds)

    with ImagesServer(stalling, parallel=True) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        process = project.start("openai:stalling", "--arena-timeout=10")
        try:
            output = process.communicate(timeout=55)[0]
        finally:
            process.kill()
            release.set()
    assert (process.returncode, project.report()["verdict"]) == (1, "error")
    assert "has hung" in output
