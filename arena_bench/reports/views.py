"""Writes what people read of a report: the page, its pictures and the summary.

The page's story, artists and provenance are plain HTML, and are what prints. The rest is drawn by
its scripts when it is asked for.
"""

from collections.abc import Collection
from pathlib import Path

from arena_bench.files import write_atomically
from arena_bench.protocol.records import Picture
from arena_bench.reports.folder import (
    PAGE_FILE,
    SUMMARY_FILE,
    Pictures,
    large_path,
    original_path,
    picture_path,
)
from arena_bench.reports.gallery import gallery
from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.page.data import page_data
from arena_bench.reports.page.plots import metric_plots
from arena_bench.reports.page.rendering import render
from arena_bench.reports.report import Report
from arena_bench.reports.story import Story, story_of
from arena_bench.reports.telling import artist_table
from arena_bench.reports.telling.terms import Terms
from arena_bench.reports.wording import model_name

_STYLES = ("base.css", "story.css", "overview.css", "heat_map.css", "views.css", "print.css")
# Later ones use what earlier ones define.
_SCRIPTS = (
    "data.js",
    "address.js",
    "elements.js",
    "lists.js",
    "heat_map.js",
    "views.js",
    "main.js",
)


def write_views(
    report: Report, folder: Path, pictures: Pictures, *, show_originals: bool = True
) -> None:
    """The originals are shown only if the run's own setting allows it too."""
    show_originals = show_originals and report.settings.get("show_originals") is True
    write_atomically(folder / SUMMARY_FILE, summary_markdown(report).encode())
    story = story_of(report)
    with gallery(report, story, folder, pictures, show_originals) as paths:
        write_atomically(folder / PAGE_FILE, _page(report, story, paths, show_originals))


def _page(report: Report, story: Story, paths: Collection[str], show_originals: bool) -> bytes:
    """`paths` are the pictures that its folder holds."""

    def source(picture: Picture) -> str | None:
        largest_first = large_path(picture.image), picture_path(picture.image)
        return next((path for path in largest_first if path in paths), None)

    return render(
        "report.html",
        _STYLES,
        _SCRIPTS if report.provenance else (),
        report=report,
        story=story,
        model=model_name(report),
        created=report.created.replace("T", " ").replace("+00:00", " UTC"),
        describe_work=Terms.of(report).work,
        source=source,
        show_originals=show_originals,
        originals={w.id: path for w in report.artworks if (path := original_path(w)) in paths},
        artist_table=artist_table,
        chosen={work.id for work in report.artworks if work.chosen_motifs},
        plots={name: metric_plots(report, name) for name in report.metrics},
        data=page_data(report, story, paths, show_originals),
    )
