"""Show leakage across reports, each measured from the first, and where a rise began."""

import argparse
import dataclasses
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from rich.console import Console, Group, RenderableType

from arena_bench.cli.options import add_setting
from arena_bench.files import write_atomically
from arena_bench.reports.folder import PAGE_FILE, REPORT_FILE
from arena_bench.reports.history import read_history
from arena_bench.reports.history_views import history_page, history_summary
from arena_bench.reports.reading import report_file
from arena_bench.reports.terminal import plain

HISTORY_PAGE = "history.html"
HISTORY_JSON = "history.json"
# Off a terminal there is no width to keep to, and a folded row is hard to read in a log.
_LOG_WIDTH = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", type=Path, metavar="REPORT", help="reports, the earliest first"
    )
    add_output_arguments(parser)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting(
        parser,
        "--out",
        type=Path,
        metavar="DIR",
        help=f"the folder to write {HISTORY_PAGE} and {HISTORY_JSON} to",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(arguments: argparse.Namespace) -> int:
    show_history(arguments.reports, arguments.out, as_json=arguments.json)
    return 0


def show_history(paths: Sequence[Path], out: Path | None, *, as_json: bool = False) -> None:

    history = read_history(paths)
    document = json.dumps(dataclasses.asdict(history), indent=1) if out or as_json else ""
    if out:
        write_atomically(out / HISTORY_PAGE, history_page(history, page_links(paths, out)))
        write_atomically(out / HISTORY_JSON, document.encode())
    if as_json:
        print(document)
        return
    show(history_summary(history), f"Wrote {out / HISTORY_PAGE}" if out else "")


def show(summary: Iterable[RenderableType], written: str) -> None:

    console = Console()
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    console.print(Group(*summary))
    if written:
        console.print(plain(written), soft_wrap=True)


def page_links(paths: Sequence[Path], out: Path) -> dict[int, str]:
    """From `out` to each report's page, by its number. They survive moving a folder above all."""

    links = {}
    for number, path in enumerate(map(report_file, paths), 1):
        page = path.resolve().with_name(PAGE_FILE)
        if path.name == REPORT_FILE and page.is_file():
            try:
                relative = Path(os.path.relpath(page, out.resolve()))
                links[number] = quote(os.fsencode(relative.as_posix()))
            except ValueError:  # It is on another drive.
                links[number] = page.as_uri()
    return links
