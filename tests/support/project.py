"""A user's project with the suite in it, driven from outside."""

import importlib
import io
import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType

import pytest

from arena_bench.cli.main import main

REPOSITORY = Path(__file__).parents[2]
SETTINGS = '[tool.arena-bench]\ncollection = "studio"\nmetrics = "gram"\nrounds = 3\n'
# Of a full run: 8 works have 4 entry images, 20 silent images, and 7 duels of 3 rounds. The judge's
# references, and the further rounds that a work's limit needs, add the rest.
IMAGES = 8 * (4 + 20 + 7 * 3) + 174
CASES = 8 + 56 + 8 + 8 + 2 + 8
# With torch loaded, pytest's logging walks hundreds of loggers six times a test, and its search for
# unraisable exceptions walks the whole heap. tests/packaging runs pytest as it comes.
QUICKLY = (
    "-pno:logging -pno:unraisableexception --assert=plain --disable-plugin-autoload "
    "-parena_bench.plugin.entry -ppytest_benchmark.plugin -pxdist.plugin"
)


def spec(model):
    built_in = "canary" in model or model == "sana"
    return model if ":" in model or built_in else f"py:tests.support.painters:{model}"


class Project:
    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        self.out = self.path / "arena-report"
        self._earlier_modules = set(sys.modules)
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
        return self.pytest(suite, *chosen, *arguments)

    def pytest(self, *arguments, plugins=()):
        """pytester's own inline run would forget torch afterwards, which cannot load twice."""
        importlib.invalidate_caches()
        path, out, err = list(sys.path), _text_stream(), _text_stream()
        try:
            with redirect_stdout(out), redirect_stderr(err):
                status = pytest.main(list(map(str, arguments)), plugins)
        finally:
            sys.path[:] = path
            self.forget_its_modules()
        out, err = (stream.buffer.getvalue().decode() for stream in (out, err))
        print(out, end="")
        print(err, end="", file=sys.stderr)
        return pytest.RunResult(status, out.splitlines(), err.splitlines(), duration=0)

    def forget_its_modules(self):
        """The next run must read the project's files again."""
        for name in sys.modules.keys() - self._earlier_modules:
            module = sys.modules[name]
            file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
            if file and file.startswith(f"{self.path}{os.sep}"):
                del sys.modules[name]

    def start(self, model, *arguments, **options):
        """The same in a process of its own, which may be killed."""
        words = ["benchmarks", "--model", spec(model), *arguments]
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *words],
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def report(self, folder=None):
        return json.loads((self.path / (folder or self.out) / "report.json").read_text("utf-8"))


def _text_stream():
    return io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)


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
    os.environ.update(environment)
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.exit(int(pytest.main([*arguments, "-q"])))
