"""The manual's commands, links and generated parts."""

import importlib
import re
import shlex
import shutil
from argparse import ArgumentParser

import diffusers
import pytest
import torch

from arena_bench.cli.main import main
from arena_bench.files import bundled
from arena_bench.options import FIELDS, option_name
from arena_bench.settings import Settings
from arena_bench.settings_reader import read_settings
from tests.support.generated_docs import generated
from tests.support.project import REPOSITORY, spec

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md")), *sorted(DOCS.glob("ci/*.yml"))]
COMMAND = re.compile(r"^ *(?:\$ |- )?(?:run: )?((?:arena-bench|pytest benchmarks) .*)", re.M)
# Quick models in the place of those that need a GPU.
STAND_INS = {"sana": "clean", "canary": "clean", "canary-leaky": "leaky"}
STAND_INS |= {f"runs/step-{step}": "clean" for step in (1000, 2000, 3000)}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    text = (
        page.read_text("utf-8")
        if page.suffix == ".yml"
        else "".join(blocks(page, "(?:sh|console)"))
    )
    return [shlex.split(line, comments=True) for line in COMMAND.findall(text)]


def with_stand_ins(word):
    option, equals, value = word.rpartition("=")
    return option + equals + spec(STAND_INS[value]) if value in STAND_INS else word


def test_generated_parts_are_current():
    assert all(path.read_text("utf-8") == text for path, text in generated().items()), "make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_options_and_settings_exist(page, tmp_path):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert set(re.findall(r"--arena-[a-z][a-z-]*", text)) <= set(map(option_name, FIELDS))
    for table in blocks(page, "toml"):
        (tmp_path / "pyproject.toml").write_text(table)
        assert read_settings({}, tmp_path / "pyproject.toml") != Settings()
    for program, name, *rest in commands(page):
        if program == "arena-bench" and name != "run":
            parser = ArgumentParser(exit_on_error=False, allow_abbrev=False)
            importlib.import_module(f"arena_bench.cli.{name}").add_arguments(parser)
            assert parser.parse_known_args(rest)[1] == []


@pytest.mark.parametrize(
    "name", ["../README.md", "gating.md", "tracking.md", "reliability.md", "reports.md"]
)
def test_the_commands_run(project, monkeypatch, name):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    project.run("clean")
    for folder in ("baseline", "step-1000", "step-2000", "step-3000"):
        shutil.copytree(project.out, project.path / folder)
    listed = commands(DOCS / name)
    assert listed
    for program, *words in listed:
        expected = int(not {"canary-leaky", "canary-tuned"}.isdisjoint(words))
        words = list(map(with_stand_ins, words))
        if program == "pytest":
            assert project.pytester.runpytest_inprocess(*words).ret == expected, words
        else:
            assert main(words) == expected, words


def test_the_walk_from_a_leak_to_a_proven_fix(project, capsys):
    project.configure(settings="")
    (project.path / "prompts.txt").write_text(blocks(DOCS / "fixing.md", "text")[0])
    outcomes = [
        (1, "Blocked: the model painted in the style of Viridian Slantmore"),
        (0, "The leak is general"),
        (1, "alone, the model still painted in the style of Viridian Slantmore"),
        (0, "is gone in all 4 way(s) of asking"),
        (0, "Fixed: 3. Still leaking: 0. New: 0."),
    ]
    for (_, *words), (code, said) in zip(commands(DOCS / "fixing.md"), outcomes, strict=True):
        assert main(words) == code, words
        assert said in " ".join(capsys.readouterr().out.split())
    (own,) = (case for case in project.report("before")["cases"] if case["kind"] == "prompts")
    failed = {one["label"] for one in own["details"] if one["status"] == "fail"}
    assert failed == set(blocks(DOCS / "fixing.md", "text")[0].splitlines()[:2])


def test_the_example_cases_pass(project):
    (project.path / "benchmarks" / "test_own.py").write_text(
        blocks(DOCS / "gating.md", "python")[0]
    )
    project.run("clean", suite="benchmarks/test_own.py").assert_outcomes(passed=56 + 1)


def test_the_training_loop_example_runs(project, capsys):
    project.configure("steps = 8\nguidance = 1\nsample = 7\nsilent_images = 6\n")
    assert project.run("canary", "--arena-out=baseline").ret == 0
    folder = bundled("fixtures") / "canary" / "canary-leaky"
    pipeline = diffusers.StableDiffusionPipeline.from_pretrained(folder, dtype=torch.float32)
    exec(blocks(DOCS / "tracking.md", "python")[0], {"pipeline": pipeline, "step": 1})
    assert "fail ['" in capsys.readouterr().out
