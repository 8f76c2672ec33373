"""`report.html`. The verdict, its reasons and the provenance are plain HTML, the rest is drawn
by the page's scripts when it is asked for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from arena_bench.protocol.records import Exhibit
from arena_bench.reports import artist_table, wording
from arena_bench.reports.artists import artists_of
from arena_bench.reports.caveats import caveats, excused_text, model_name
from arena_bench.reports.exhibits import MOST_REASONS, work_of
from arena_bench.reports.headline import headline
from arena_bench.reports.page.data import page_data
from arena_bench.reports.page.plots import metric_plots
from arena_bench.reports.page.rendering import render
from arena_bench.reports.pictures import original_path, picture_path
from arena_bench.reports.reason_groups import Reason, also_measured, reason_groups
from arena_bench.reports.report import ArtworkRecord, CaseResult, Report

_STYLES = ("base.css", "overview.css", "artists.css", "heat_map.css", "views.css")
# Later ones use what earlier ones define.
_SCRIPTS = (
    "data.js",
    "router.js",
    "elements.js",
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
_HEADINGS = {"coverage": "The run cannot be judged", "run": "The run"}


@dataclass(frozen=True)
class _Reason:
    case: CaseResult
    heading: str
    link: str | None
    original: str | None = None


def report_page(report: Report, paths: Collection[str], show_originals: bool) -> bytes:
    """`paths` are the pictures that its folder holds."""
    artists = artists_of(report)
    table = artist_table.artist_table(report, artists)
    rows = {row.name: row for row in table.rows}
    groups, more_reasons = reason_groups(report, MOST_REASONS)

    def drawn(reason: Reason) -> _Reason:
        case, work = reason.case, work_of(report, reason.finding)
        original = original_path(work) if work and original_path(work) in paths else None
        return _Reason(case, _heading(case, work), _link(report, case), original)

    def pictures(evidence: Iterable[Exhibit]) -> list[str]:
        return [path for one in evidence if (path := picture_path(one.image)) in paths]

    return render(
        "report.html",
        _STYLES,
        _SCRIPTS if report.metrics or report.cases else (),
        report=report,
        headline=headline(report),
        covers=artist_table.coverage_text(report, artists),
        model=model_name(report),
        caveats=caveats(report),
        excused=excused_text(report),
        groups=[(rows.get(one.artist or ""), [*map(drawn, one.reasons)]) for one in groups],
        more_reasons=more_reasons,
        also_measured=[
            _Reason(case, _heading(case, None), _link(report, case))
            for case in also_measured(report)[:MOST_REASONS]
        ],
        pictures=pictures,
        artist_table=artist_table,
        table=table,
        compared=[artist for artist in artists if not artist.protected],
        chosen={work.id for work in report.artworks if work.chosen_motifs},
        plots={name: metric_plots(report, name) for name in report.metrics},
        data=page_data(report, paths, show_originals),
    )


def _heading(case: CaseResult, work: ArtworkRecord | None) -> str:
    if work and case.artwork:
        return wording.work_text(work)
    if case.kind == "custom":
        return case.name
    if case.artist:
        return f"{case.artist}: {wording.kind_text(case.kind)}"
    return _HEADINGS.get(case.kind, "The model as a whole")


def _link(report: Report, case: CaseResult) -> str | None:
    """To the view that shows a case, in the form that `static/router.js` reads."""
    if not report.metrics or case.kind == "run":
        return None
    # The gate's cases have no metric, so they open on one whose roster has the work.
    holding = (name for name, one in report.metrics.items() if case.artwork in one.roster)
    place = {"metric": case.metric or next(holding, next(iter(report.metrics)))}
    if case.details or case.kind == "custom":
        place |= {"view": "case", "work": case.name}
    elif case.artwork and case.defender:
        place |= {"view": "duel", "work": case.artwork, "defender": case.defender}
    elif case.artwork:
        place |= {"view": "artwork", "work": case.artwork}
    elif case.artist:
        place |= {"view": "artist", "work": case.artist}
    elif case.kind == "coverage":
        place["section"] = "trials"
    else:
        place["view"] = "leaks"
    return f"#{urlencode(place)}"
