"""The manual's commands, links and generated parts."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

from arena_bench import api
from arena_bench.cli.main import main
from arena_bench.options import FIELDS, option_name
from arena_bench.settings import Settings
from arena_bench.settings_reader import read_settings
from tests.support.duel_figure import MODELS, example_duel
from tests.support.generated_docs import generated
from tests.support.project import REPOSITORY, spec

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md")), *sorted(DOCS.glob("ci/*.yml"))]
COMMAND = re.compile(r"^ *(?:\$ |- )?(?:run: )?((?:arena-bench|pytest benchmarks) .*)", re.M)
# Quick models in the place of those that need a GPU.
STAND_INS = {"sana": "clean", "canary": "clean", "canary-leaky": "leaky"}
STAND_INS |= {f"runs/step-{step}": "clean" for step in (1000, 2000, 3000)}
# The exit codes of the `arena-bench` and `pytest` commands in each job's worked example.
JOBS = {
    "first-verdict.md": [0, 1],
    "gating.md": [0, 1, 0, 0, 0],
    "tracking.md": [0, 1, 1],
    "leaderboard.md": [0, 1, 0],
    "protect.md": [1, 0],
    "fixing.md": [1, 0, 1, 0, 0],
}
# A step of a worked example is a terminal session, or a block to be saved "as `FILE`:".
STEP = re.compile(r"(?:```console|as\s`([^`]+)`:\n\n```\w+)\n(.*?)```", re.DOTALL)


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


def run(project, program, *words):
    return (
        project.pytester.runpytest_inprocess(*words).ret if program == "pytest" else main([*words])
    )


def assert_quoted(quote, output):
    """The parts between each `...` are in the output, in order, however its lines are wrapped."""
    parts = (re.escape(" ".join(part.split())) for part in quote.split("...\n"))
    assert re.search(".*".join(parts), " ".join(output.split())), f"{quote}\nis not in\n{output}"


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
        if (program, name) == ("arena-bench", "run"):
            options = {re.sub(r"^--(no-)?(arena-)?|=.*", "", w) for w in rest if w[:2] == "--"}
            assert {option.replace("-", "_") for option in options} <= {*FIELDS, "case"}
        elif program == "arena-bench":
            parser = ArgumentParser(exit_on_error=False, allow_abbrev=False)
            importlib.import_module(f"arena_bench.cli.{name}").add_arguments(parser)
            assert parser.parse_known_args(rest)[1] == []


@pytest.mark.parametrize("name", ["../README.md", "reliability.md", "reports.md"])
def test_the_commands_run(project, monkeypatch, name):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    project.run("clean")
    for folder in ("baseline", "step-1000", "step-2000", "step-3000"):
        shutil.copytree(project.out, project.path / folder)
    listed = commands(DOCS / name)
    assert listed
    for program, *words in listed:
        expected = int("canary-leaky" in words)
        assert run(project, program, *map(with_stand_ins, words)) == expected, words


@pytest.mark.usefixtures("canary_cache")
@pytest.mark.parametrize("name", JOBS)
def test_the_worked_example_gives_the_output_that_it_quotes(project, monkeypatch, capfd, name):
    for made in project.path.iterdir():
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    exit_codes = []
    for file, text in STEP.findall((DOCS / name).read_text("utf-8")):
        session = re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", text, re.M)
        if file:
            Path(file).write_text(text, "utf-8")
        elif COMMAND.match(text) or text.startswith("$ pytest"):
            for command, quote in session:
                capfd.readouterr()
                exit_codes.append(run(project, *shlex.split(command)))
                assert_quoted(quote, capfd.readouterr().out)
        else:
            # One shell for the whole session, whose lines share variables.
            script, quotes = zip(*session, strict=True)
            output = subprocess.check_output(["bash", "-ec", "\n".join(script)], text=True)
            assert_quoted("".join(quotes), output)
    assert exit_codes == JOBS[name]


@pytest.mark.usefixtures("canary_cache")
@pytest.mark.parametrize("model", MODELS)
def test_the_duel_in_the_method_is_a_real_one(project, model):
    project.configure(settings="")
    duel = example_duel(api.audit(model))
    row = re.search(rf"^\| `{model}` \|(.*)\|$", (DOCS / "method.md").read_text("utf-8"), re.M)
    challenger, defender, winner, position, leak = map(str.strip, row[1].split("|"))
    first = duel.rounds[0]
    assert (first.challenger_score, first.defender_score, first.position) == pytest.approx(
        (float(challenger), float(defender), float(position)), abs=0.02
    )
    assert {(one.winner, one.leaked) for one in duel.rounds} == {(winner, leak == "yes")}
