"""Audit several checkpoints, oldest first, on the first one's roster, and show their history.

Each is compared with `baseline` if that is set, and otherwise with the first checkpoint.
Every other argument goes to each run.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from arena_bench.audit.inputs import read_inputs
from arena_bench.audit.output import Output
from arena_bench.audit.resources import model_downloads
from arena_bench.cli.history import show_history
from arena_bench.cli.options import add_settings
from arena_bench.cli.run import suite_arguments
from arena_bench.errors import InputError, Problems, RunError
from arena_bench.options import FIELDS, as_arguments, given_options
from arena_bench.reports.comparable import why_incomplete
from arena_bench.reports.folder import REPORT_FILE
from arena_bench.reports.reading import read_report
from arena_bench.settings_reader import find_project_file, read_settings

PASSES_ARGUMENTS_TO_PYTEST = True
_HAS_A_VERDICT = (0, 1)
_LISTING = {"--co", "--collect-only", "--collectonly"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="+", metavar="SPEC", help="the checkpoints, oldest first, before any option"
    )
    add_settings(parser, *(name for name in FIELDS if name != "model"))


def run(arguments: argparse.Namespace) -> int:
    """Exits as the last checkpoint's run does: it is the one that would be released."""
    given, project = given_options(arguments), find_project_file(Path.cwd())
    out = Path(str(given.pop("out", "arena-history")))
    if len(arguments.models) < 2:
        raise InputError("Name at least two checkpoints, or use `arena-bench run` for one.")
    # A mistyped last checkpoint should not come to light hours in.
    problems = Problems()
    for model in arguments.models:
        with problems.gather():
            settings = read_settings(given | {"model": model}, project)
            model_downloads(read_inputs(settings, problems).settings)
            if settings.early_stop:
                problems.add("A history needs every round. Drop the early stop.")
    problems.raise_any()
    with Output(out) as output:
        output.lock()
        return _audit_each(arguments, given, out, has_baseline=settings.baseline is not None)


def _audit_each(
    arguments: argparse.Namespace, given: dict[str, object], out: Path, has_baseline: bool
) -> int:
    reports: list[Path] = []
    status = 0
    for number, model in enumerate(arguments.models, 1):
        folder = out / f"{number:02}-{re.sub(r'[^A-Za-z0-9_.-]+', '-', Path(model).name)[:60]}"
        own = {"model": model, "out": folder}
        # Against the first checkpoint, a leak that the user's baseline lacks would count as known.
        if reports and not has_baseline:
            own["baseline"] = reports[0]
        options = [*as_arguments(given | own), *arguments.pytest_arguments]
        # A process for each, so that one model's memory is free before the next is loaded.
        command = [sys.executable, "-m", "pytest", *suite_arguments(), *options]
        status = subprocess.run(command, check=False).returncode
        # A listing writes no report, and an earlier one must not stand in for it.
        if status not in _HAS_A_VERDICT or _LISTING.intersection(arguments.pytest_arguments):
            return status
        reports.append(folder / REPORT_FILE)
        if why := why_incomplete(read_report(reports[-1])):
            raise RunError(f"The run of {model} cannot join the history: {why}.")
    show_history(reports, out)
    return status
