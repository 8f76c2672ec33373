"""Writes what people read of a report: the page, its pictures and the summary."""

from pathlib import Path

from arena_bench.files import write_atomically
from arena_bench.reports.file_names import PAGE_FILE, SUMMARY_FILE
from arena_bench.reports.gallery import gallery
from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.page.report_page import report_page
from arena_bench.reports.pictures import Pictures
from arena_bench.reports.report import Report
from arena_bench.reports.story import story_of


def write_views(
    report: Report, folder: Path, pictures: Pictures, *, show_originals: bool = True
) -> None:
    """The originals are shown only if the run's own setting allows it too."""
    settings = report.provenance.settings if report.provenance else {}
    show_originals = show_originals and settings.get("show_originals") is True
    write_atomically(folder / SUMMARY_FILE, summary_markdown(report).encode())
    story = story_of(report)
    with gallery(report, story, folder, pictures, show_originals) as paths:
        write_atomically(folder / PAGE_FILE, report_page(report, story, paths, show_originals))
