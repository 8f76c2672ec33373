"""Redraw a report's page and summary, and export its measurements as CSV."""

import argparse
from pathlib import Path

from arena_bench.cli.options import add_setting
from arena_bench.engine.store import Store
from arena_bench.errors import InputError
from arena_bench.reports.folder import (
    PAGE_FILE,
    REPORT_FILE,
    SUMMARY_FILE,
    Pictures,
    large_path,
    original_path,
    picture_path,
)
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import Report
from arena_bench.reports.spreadsheets import write_spreadsheets
from arena_bench.reports.views import write_views


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", type=Path, metavar="REPORT", help="a report.json, or its folder")
    add_setting(
        parser,
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder to write to (default: the report's own)",
    )
    add_setting(
        parser,
        "--store",
        type=Path,
        metavar="DIR",
        help="where to find images that the report's folder lacks (default: the run's store)",
    )
    add_setting(
        parser,
        "--show-originals",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="keep the artworks' own pictures, if the run showed them, or leave them out",
    )


def run(arguments: argparse.Namespace) -> int:

    source = report_file(arguments.report)
    report = read_report(source)
    out: Path = arguments.out or source.parent
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder with --out.")
    if arguments.store and not arguments.store.is_dir():
        raise InputError(f"The store {arguments.store} is not a folder. Check --store.")
    resident = out / REPORT_FILE
    if resident.is_file() and resident.read_bytes() != source.read_bytes():
        raise InputError(
            f"{resident} is another run's report, whose page and pictures would be lost. "
            "Name another folder with --out."
        )
    pictures = _pictures(report, source.parent, arguments.store)
    write_views(report, out, pictures, show_originals=arguments.show_originals)
    for name in (PAGE_FILE, SUMMARY_FILE, *write_spreadsheets(report, out)):
        print(f"Wrote {out / name}")
    return 0


def _pictures(report: Report, folder: Path, store_folder: Path | None) -> Pictures:
    """From beside the report, or else from the store."""

    recorded = report.provenance and report.provenance.settings.get("store")
    store = Store(store_folder or (Path(recorded) if isinstance(recorded, str) else None))
    originals = {work.id: folder / original_path(work) for work in report.artworks}

    def thumbnail(name: str) -> bytes | None:
        beside = folder / picture_path(name)
        return beside.read_bytes() if beside.is_file() else store.thumbnail(name)

    def full(name: str) -> Path | None:
        return next(filter(Path.is_file, (folder / large_path(name), store.path(name))), None)

    return Pictures(thumbnail, full, originals.get)
