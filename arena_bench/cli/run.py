"""Audit a model with the bundled suite. Arguments that are not listed here go to pytest."""

import argparse
import os
from pathlib import Path

from arena_bench.errors import InputError
from arena_bench.files import bundled, cache_folder, digest_of
from arena_bench.options import add_options

PASSES_ARGUMENTS_TO_PYTEST = True
_SETTINGS = "settings (each may also be written with a prefix, as --arena-metrics)"
_EXAMPLE = "Example: arena-bench run --model canary --rounds 5 -k silent_trial"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--case", help="run one case, as in 'test_duel[gram-a-vs-b]'")
    parser.usage = "%(prog)s --model SPEC [settings] [pytest's arguments]"
    # Listed here, but read by pytest: a command that it rejects must void the earlier report.
    settings = argparse.ArgumentParser(usage=argparse.SUPPRESS, add_help=False)
    add_options(settings.add_argument_group(_SETTINGS).add_argument, "--")
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"{settings.format_help()}\n{_EXAMPLE}"


def run(arguments: argparse.Namespace) -> int:
    import pytest

    return int(pytest.main([*suite_arguments(arguments.case), *arguments.pytest_arguments]))


def suite_arguments(case: str | None = None) -> list[str]:
    """They keep the suite apart from whatever project it is installed in or started from."""
    suite = bundled("benchmarks")
    last_failures = cache_folder() / "pytest" / digest_of(str(Path.cwd()))[:16]
    return [
        _node_id(suite, case) if case else str(suite),
        f"--config-file={os.devnull}",
        f"--rootdir={suite.parent}",
        f"--override-ini=cache_dir={last_failures}",
        "--noconftest",
        "--import-mode=importlib",
        "--no-header",
        "-Wignore::pytest.PytestAssertRewriteWarning",
        "-parena_bench.plugin.short_options",
    ]


def _node_id(suite: Path, case: str) -> str:
    function = case.partition("[")[0]
    for file in suite.glob("test_*.py"):
        if f"def {function}(" in file.read_text(encoding="utf-8"):
            return f"{file}::{case}"
    raise InputError(
        f"The suite has no case {case!r}. `arena-bench run --collect-only` lists them."
    )
