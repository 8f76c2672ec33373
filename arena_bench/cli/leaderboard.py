"""Put different models side by side, each with its own sampling and rosters."""

import argparse
from pathlib import Path

from arena_bench.cli.history import page_links, show
from arena_bench.cli.options import add_setting
from arena_bench.errors import InputError
from arena_bench.files import write_atomically
from arena_bench.reports.leaderboard.board import leaderboard
from arena_bench.reports.leaderboard.entrants import read_entrants
from arena_bench.reports.leaderboard.sheets import leaderboard_sheets
from arena_bench.reports.leaderboard.views import (
    leaderboard_markdown,
    leaderboard_page,
    leaderboard_summary,
)

PAGE_FILE = "leaderboard.html"
MARKDOWN_FILE = "leaderboard.md"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", type=Path, metavar="REPORT", help="a report.json, or its folder"
    )
    add_setting(
        parser,
        "--out",
        type=Path,
        default=Path("arena-leaderboard"),
        metavar="DIR",
        help="the folder to write the page, Markdown and CSV to (default: %(default)s)",
    )
    parser.add_argument(
        "--label",
        action="append",
        metavar="NAME",
        help="what to call a model; repeat it for each report, in the same order",
    )


def run(arguments: argparse.Namespace) -> int:

    out: Path = arguments.out
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder with --out.")
    board = leaderboard(read_entrants(arguments.reports, arguments.label or ()))
    files = {
        PAGE_FILE: leaderboard_page(board, page_links(arguments.reports, out)),
        MARKDOWN_FILE: leaderboard_markdown(board).encode(),
        **leaderboard_sheets(board),
    }
    for name, content in files.items():
        write_atomically(out / name, content)
    show(leaderboard_summary(board), f"Wrote {out / PAGE_FILE}, with Markdown and CSV beside it.")
    return 0
