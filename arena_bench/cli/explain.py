"""Find what brings a leak: a trigger word, or a style that comes with any subject."""

import argparse
import dataclasses
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from arena_bench.cli.options import add_setting, add_settings
from arena_bench.errors import InputError
from arena_bench.explain.reopening import MACHINE_SETTINGS
from arena_bench.options import given_options

DEFAULT_IMAGES = 300
# With fewer, not even a total leak could be both found and shown.
FEWEST_IMAGES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", type=Path, metavar="REPORT", help="a report.json, or its folder")
    parser.add_argument("work", metavar="WORK", help="a work's id or title, or an artist")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_setting(
        parser,
        "--max-images",
        type=int,
        default=DEFAULT_IMAGES,
        metavar="N",
        help=f"the most images to ask for (default: {DEFAULT_IMAGES})",
    )
    add_setting(
        parser,
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder to write the page to (default: the report's folder)",
    )
    add_settings(parser, *MACHINE_SETTINGS)
    parser.epilog = "A setting that is not given here is the report's, whatever its usual default."


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console

    from arena_bench.explain.running import explain_report
    from arena_bench.explain.terminal import explanation_summary
    from arena_bench.reports.terminal import plain

    if arguments.max_images < FEWEST_IMAGES:
        raise InputError(
            f"No trigger could be found and shown with {arguments.max_images} images. "
            f"Set --max-images to {FEWEST_IMAGES} or more."
        )
    given = given_options(arguments)
    # Whatever a user's model prints must not spoil the JSON.
    with redirect_stdout(sys.stderr):
        found, page = explain_report(
            arguments.report, arguments.work, given, arguments.max_images, arguments.out, print
        )
    if arguments.json:
        print(json.dumps(dataclasses.asdict(found) | {"page": str(page)}, indent=1))
    else:
        console = Console()
        console.print(explanation_summary(found))
        console.print(plain(f"Wrote {page}"), soft_wrap=True)
    return 0
