"""Compare two reports: which leaks are fixed, which remain and which are new."""

import argparse
from pathlib import Path

from arena_bench.cli import history

run = history.run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It is a history of exactly two reports."""
    for name, meaning in (("A", "the earlier report, or its folder"), ("B", "the later one")):
        parser.add_argument("reports", action="append", type=Path, metavar=name, help=meaning)
    history.add_output_arguments(parser)
