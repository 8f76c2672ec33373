"""Write the suite and its settings into a project. No existing file or setting is changed."""

import argparse
import tomllib
from pathlib import Path

from arena_bench.errors import InputError
from arena_bench.files import bundled

_WIRING = "from arena_bench.plugin.model_option import pytest_addoption  # noqa: F401\n"
_SETTINGS = """[tool.arena-bench]
# Each --arena-* option of `pytest --help` is a key here, with _ for -.
# collection = ["artworks", "masterpieces"]
# metrics = ["clip", "lpips", "csd"]
# prompts = "prompts.txt"
# baseline = "baselines/report.json"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        help="the project's folder (default: the current one)",
    )


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    project = folder / "pyproject.toml"
    settings = _settings_to_add(project)
    for case in sorted(bundled("benchmarks").glob("test_*.py")):
        _create(folder / "benchmarks" / case.name, case.read_text(encoding="utf-8"))
    conftests = [folder / "conftest.py", folder / "benchmarks" / "conftest.py"]
    wired = any(
        path.is_file() and _WIRING.encode().strip() in path.read_bytes() for path in conftests
    )
    if not wired and not any(_create(path, _WIRING) for path in conftests):
        print(f"For --model, add this line to a conftest.py, or use --arena-model:\n  {_WIRING}")
    if settings:
        with project.open("a", encoding="utf-8") as file:
            file.write(settings)
        print(f"added [tool.arena-bench] to {project}")
    print("Next: pytest benchmarks --model canary")
    return 0


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        print(f"kept {path}")
        return False
    print(f"wrote {path}")
    return True


def _settings_to_add(project: Path) -> str:
    if not project.exists():
        return _SETTINGS
    try:
        text = project.read_text(encoding="utf-8-sig")
        if {"arena-bench", "arena_bench"} & set(tomllib.loads(text).get("tool", {})):
            return ""
        addition = ("\n" if text.endswith("\n") else "\n\n") + _SETTINGS
        tomllib.loads(text + addition)
    except ValueError as error:
        raise InputError(f"{project} cannot take our table: {error}. Correct it first.") from None
    return addition
