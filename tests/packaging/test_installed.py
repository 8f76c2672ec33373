"""The package as users install it, away from the checkout. Its dependencies are borrowed."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.project import REPOSITORY

PROJECT_FILES = ("arena_bench", "benchmarks", "fixtures", "pyproject.toml", "README.md", "LICENSE")


def sh(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*PROJECT_FILES, ".gitignore"):
        copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
        copy(REPOSITORY / name, folder / name)
    for words in (["init"], ["add", "."], ["commit", "-m", "all"]):
        sh("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, cwd=folder)
    return folder


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_run_and_init_work_outside_the_checkout(source, tmp_path, form, canary_cache):
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
    requirement = f"git+{source.as_uri()}"
    if form == "wheel":
        sh(*pip, "wheel", *offline, f"--wheel-dir={tmp_path}", source)
        (requirement,) = tmp_path.glob("*.whl")
    sh(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    # A path in a .pth file is searched, but its own .pth files, and so the checkout, are not.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    sh(python, "-m", "pip", "install", *offline, "--ignore-installed", requirement, cwd=tmp_path)
    empty = tmp_path / "empty"
    empty.mkdir()
    location = sh(python, "-c", "import arena_bench; print(arena_bench.__file__)", cwd=empty)
    assert Path(location.strip()).is_relative_to(packages)

    # Other tests have stored the rest, and these few images make it load the model.
    more_images = {"wheel": "--arena-entry-images=5", "git": "--arena-entry-images=6"}[form]
    command = python.with_name("arena-bench")
    # Both installs hold the same files, so each proves one of the two ways to start an audit.
    way = [command, "run"]
    if form == "git":
        sh(command, "init", cwd=empty)
        way = [python, "-m", "pytest", "benchmarks"]
    assert "90 passed in" in sh(*way, "--model", "canary", more_images, cwd=empty)
    assert "old-shade" in (empty / "arena-report" / "report.html").read_text("utf-8")
    assert json.loads((empty / "arena-report" / "report.json").read_text())["verdict"] == "pass"
