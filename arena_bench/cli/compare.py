"""Compare two reports: which leaks are fixed, which remain and which are new."""

import argparse
from pathlib import Path

from arena_bench.cli.history import add_output_arguments, show_history


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, metavar="A", help="the earlier report, or its folder")
    parser.add_argument("after", type=Path, metavar="B", help="the later one")
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    show_history([arguments.before, arguments.after], arguments.out, as_json=arguments.json)
    return 0
