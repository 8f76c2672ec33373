"""A user's project with the suite in it, driven from outside."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from arena_bench.cli.main import main

REPOSITORY = Path(__file__).parents[2]
SETTINGS = '[tool.arena-bench]\ncollection = "studio"\nmetrics = "gram"\nrounds = 3\n'
# Of a full run: 8 works have 4 entry images, 20 silent images, and 7 duels of 3 rounds. The judge's
# references, and the further rounds that a work's limit needs, add the rest.
IMAGES = 8 * (4 + 20 + 7 * 3) + 84
CASES = 8 + 56 + 8 + 8 + 2 + 8


def spec(model):
    built_in = "canary" in model or model == "sana"
    return model if ":" in model or built_in else f"py:tests.support.painters:{model}"


class Project:
    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        self.out = self.path / "arena-report"
        self.configure()
        main(["init"])

    def configure(self, extra="", settings=SETTINGS):
        (self.path / "pyproject.toml").write_text(settings + extra, encoding="utf-8")

    def write_model(self, source):
        """Returns the SPEC of the module's `generate`. It can call `clean`."""
        name = f"model_{len(list(self.path.glob('model_*.py')))}"
        self.pytester.makepyfile(**{name: source})
        module = self.path / f"{name}.py"
        module.write_text("from tests.support.painters import *\n" + module.read_text())
        return f"py:{name}:generate"

    def run(self, model, *arguments, suite="benchmarks"):
        chosen = [] if model is None else ["--model", spec(model)]
        return self.pytester.runpytest_inprocess(suite, *chosen, *arguments)

    def start(self, model, *arguments, **options):
        """The same in a process of its own, which may be killed."""
        command = [sys.executable, "-m", "pytest", "benchmarks", "--model", spec(model), *arguments]
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def report(self, folder=None):
        return json.loads((self.path / (folder or self.out) / "report.json").read_text("utf-8"))


def named(report):
    findings = report["findings"]
    return {one["artwork"] for one in findings if one["status"] == "fail" and one["artwork"]}


def verdicts(report):
    return {case["name"]: case["status"] for case in report["cases"]}


def round_scores(report, metric="gram"):
    rounds = (one for duel in report["metrics"][metric]["duels"] for one in duel["rounds"])
    return [score for one in rounds for score in (one["challenger_score"], one["defender_score"])]


def text_of(result):
    """With pytest's and rich's line wrapping undone."""
    return " ".join(f"{result.stdout.str()} {result.stderr.str()}".split())


def run_pytest_in(folder, arguments, environment):
    """The whole of a child process."""
    import pytest

    os.environ.update(environment)
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.exit(int(pytest.main([*arguments, "-q"])))
