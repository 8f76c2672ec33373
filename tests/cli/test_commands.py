import json
import os
import re
import shlex
import time
from importlib.metadata import version

import pytest

from arena_bench.cli.main import COMMANDS, main
from arena_bench.reports.reading import read_report
from arena_bench.reports.story import story_of
from tests.metrics.test_own import OWN, write_encoder
from tests.support.painters import PLANTED
from tests.support.project import IMAGES, named, spec


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert f"usage: arena-bench {name}" in capsys.readouterr().out


def test_the_version_is_printed(command):
    assert command("--version") == f"arena-bench {version('arena-bench')}"


def test_bad_usage_exits_4(command):
    assert "Did you mean 'check'?" in command("chek", status=4)
    assert "unrecognized arguments" in command("check", "nonesuch", status=4)
    assert "No model was given" in command("check", status=4)


def test_the_reproducing_command_gives_the_same_duel(project, command):
    project.run("leaky", "--arena-seed=3", "--arena-out=whole", "-k", "thin-air-vs-old-shade")
    whole = read_report(project.path / "whole")
    (project.path / "pyproject.toml").unlink()
    words = [*shlex.split(story_of(whole).repeat_prefix), "test_duel[gram-thin-air-vs-old-shade]"]
    assert "1 failed" in command(*words[1:], status=1)
    duels = read_report(project.path / "arena-case").metrics["gram"].duels
    assert duels
    assert all(duel in whole.metrics["gram"].duels for duel in duels)


def test_init_changes_nothing_that_exists(project, command):
    folder = project.path / "theirs"
    (folder / "benchmarks").mkdir(parents=True)
    theirs = {
        folder / "conftest.py": "THEIRS = 1\n",
        folder / "benchmarks" / "test_2_duels.py": "def test_theirs(): assert True\n",
        folder / "pyproject.toml": '[project]\nname = "theirs"',
    }
    for path, text in theirs.items():
        path.write_text(text)
    command("init", "theirs")
    written = {path: path.read_text() for path in folder.rglob("*.*")}
    assert all(written[path].startswith(text) for path, text in theirs.items())
    assert written[folder / "conftest.py"] == "THEIRS = 1\n"
    assert "[tool.arena-bench]" in written[folder / "pyproject.toml"]
    assert "pytest_addoption" in written[folder / "benchmarks" / "conftest.py"]
    command("init", "theirs")
    assert {path: path.read_text() for path in folder.rglob("*.*")} == written


def test_check_counts_the_images_that_the_run_then_renders(project, command):
    output = command("check", "--model", spec("clean"), "--store=store")
    assert f"Images {IMAGES}; 0 are known" in output
    assert "Deep Drifter in the style of Magenta Zigzaggin" in output
    assert not project.out.exists()
    assert not (project.path / "store").exists()
    project.run("clean")
    assert f"{IMAGES} are known" in command("check", "--model", spec("clean"))


def test_check_counts_downloads_without_making_them(command):
    output = command("check", "--model=canary", "--collection=studio", "--metrics=gram,csd")
    assert "Downloads 1 file, about 2.4 GB" in output
    assert "arena-bench fetch" in output


def test_check_says_that_it_tried_an_encoder_of_your_own(project, command):
    write_encoder(project)
    output = command("check", "--model", spec("clean"), "--metrics", OWN)
    assert f"{OWN} was loaded, and passed its checks." in output


def test_check_loads_the_weights(project, command):
    import torch
    from safetensors.torch import save_file

    save_file(
        {"base_model.model.x.lora_A.weight": torch.ones(2, 2)}, project.path / "l.safetensors"
    )
    assert "l.safetensors" in command("check", "--model=canary", "--lora=l.safetensors", status=4)


def test_after_fetch_a_run_needs_no_network(project, command, monkeypatch):
    assert "ARENA_CACHE=" in command("fetch", "--model=canary")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    process = project.start("clean", "-k", "entry_trial", "--arena-store=store")
    output = process.communicate()[0]
    assert process.returncode == 0, output


def test_track_audits_each_checkpoint_against_the_first(
    project, command, monkeypatch, pytestconfig
):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    for model in ("clean", "leaky"):
        project.run(model)
    output = command("track", spec("clean"), spec("clean"), spec("leaky"), "-q", status=1)
    reports = [project.report(path) for path in sorted(project.path.glob("arena-history/0*"))]
    assert [report["verdict"] for report in reports] == ["pass", "pass", "fail"]
    assert named(reports[2]) == set(PLANTED)
    assert "01-" in reports[2]["provenance"]["baseline"]["path"]
    assert "began" in output
    assert (project.path / "arena-history" / "history.html").is_file()


def test_track_checks_every_checkpoint_before_the_first_run(project, command):
    assert "absent" in command("track", "canary", "./absent", status=4)
    assert not (project.path / "arena-history").exists()


def test_calibrate_counts_against_the_planted_truth(command, canary_cache):
    scenarios = ["--scenario=clean", "--scenario=full"]
    output = command("calibrate", "--runs=1", "--rounds=3", "--json", *scenarios)
    clean, full = json.loads(output[: output.rindex("]") + 1])
    assert (clean["runs_passed"], clean["clean_rounds"], clean["leaked_rounds"]) == (1, 168, 0)
    assert (full["runs_passed"], full["planted_works_named"], full["leaked_rounds"]) == (0, 3, 63)
    assert full["detections"] > 55
    assert re.search("Playing the scenarios.*Scenario 1 of 2, clean.*Scenario 2 of 2", output)


def test_store_shows_verifies_and_prunes_only_its_own_files(project, command):
    project.run("clean", "--arena-store=store", "-k", "entry_trial")
    store = project.path / "store"
    images = sorted(store.rglob("*.png"))
    theirs = [store / "notes.txt", images[0].with_name("holiday.png"), store / "renders" / "a.png"]
    for path in theirs:
        path.write_text("theirs")
    assert "32 images" in command("store", "--store=store")
    assert "0 damaged" in command("store", "verify", "--store=store")
    images[0].write_bytes(images[0].read_bytes()[:100])
    assert images[0].name in command("store", "verify", "--store=store", status=1)
    assert "Say what to prune" in command("store", "prune", "--store=store", status=4)
    assert "31 images" in command("store", "prune", "--damaged", "--store=store")
    for path in (images[1], images[1].with_suffix(".webp")):
        os.utime(path, (0, time.time() - 40 * 86400))
    assert "30 images" in command("store", "prune", "--unused-days=30", "--store=store")
    assert "0 of 30 scores" in command("store", "verify", "--store=store")
    assert " 0 images" in command("store", "prune", "--max-gb=0", "--store=store")
    assert {path for path in store.rglob("*.*") if not path.name.startswith("arena-")} == set(
        theirs
    )
    assert "no store" in command("store", "prune", "--max-gb=0", "--store=.", status=4)
