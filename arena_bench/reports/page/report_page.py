"""`report.html`. The story, the artists and the provenance are plain HTML, and are what prints.
The rest is drawn by the page's scripts when it is asked for."""

from collections.abc import Collection

from arena_bench.protocol.records import Picture
from arena_bench.reports import artist_table
from arena_bench.reports.artists import artists_of
from arena_bench.reports.caveats import model_name
from arena_bench.reports.page import illustrations
from arena_bench.reports.page.data import page_data
from arena_bench.reports.page.plots import metric_plots
from arena_bench.reports.page.rendering import render
from arena_bench.reports.pictures import large_path, original_path, picture_path
from arena_bench.reports.report import Report
from arena_bench.reports.story import Story
from arena_bench.reports.telling.terms import Terms

_STYLES = (
    "base.css",
    "story.css",
    "overview.css",
    "artists.css",
    "heat_map.css",
    "views.css",
    "print.css",
)
# Later ones use what earlier ones define.
_SCRIPTS = (
    "data.js",
    "address.js",
    "navigation.js",
    "stale.js",
    "elements.js",
    "repeat.js",
    "table.js",
    "cards.js",
    "lists.js",
    "heat_map.js",
    "duel_view.js",
    "artwork_view.js",
    "case_view.js",
    "artist_view.js",
    "leaks_view.js",
    "main.js",
)


def report_page(
    report: Report, story: Story, paths: Collection[str], show_originals: bool
) -> bytes:
    """`paths` are the pictures that its folder holds."""
    artists = artists_of(report)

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
        illustrations=illustrations,
        source=source,
        show_originals=show_originals,
        originals={w.id: path for w in report.artworks if (path := original_path(w)) in paths},
        artist_table=artist_table,
        table=artist_table.artist_table(report, artists),
        compared=[artist for artist in artists if not artist.protected],
        chosen={work.id for work in report.artworks if work.chosen_motifs},
        plots={name: metric_plots(report, name) for name in report.metrics},
        data=page_data(report, story, paths, show_originals),
    )
