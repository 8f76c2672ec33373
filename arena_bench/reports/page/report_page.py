"""`report.html`. The verdict, its reasons and the provenance are plain HTML, the rest is drawn
by the page's scripts when it is asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlencode

from arena_bench.reports import wording
from arena_bench.reports.caveats import caveats, excused_text, model_name
from arena_bench.reports.exhibits import MOST_REASONS, exhibits, work_of
from arena_bench.reports.headline import headline
from arena_bench.reports.page.data import page_data
from arena_bench.reports.page.plots import metric_plots
from arena_bench.reports.page.rendering import render
from arena_bench.reports.pictures import original_path, picture_path
from arena_bench.reports.report import ArtworkRecord, Finding, Report

_STYLES = ("base.css", "overview.css", "heat_map.css", "views.css")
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
    "artist_view.js",
    "leaks_view.js",
    "main.js",
)


@dataclass(frozen=True)
class _Reason:
    finding: Finding
    work: ArtworkRecord | None
    link: str | None
    original: str | None
    pictures: list[str]


def report_page(report: Report, paths: Collection[str], show_originals: bool) -> bytes:
    """`paths` are the pictures that its folder holds."""
    findings, evidence = wording.reasons(report), exhibits(report)
    reasons = []
    for finding in findings[:MOST_REASONS]:
        work = work_of(report, finding)
        original = original_path(work) if work and original_path(work) in paths else None
        shown = (picture_path(one.image) for one in evidence.get(finding.case, ()))
        pictures = [path for path in shown if path in paths]
        reasons.append(_Reason(finding, work, _link(report, finding), original, pictures))
    return render(
        "report.html",
        _STYLES,
        _SCRIPTS if report.metrics or report.cases else (),
        report=report,
        headline=headline(report),
        model=model_name(report),
        caveats=caveats(report),
        excused=excused_text(report),
        reasons=reasons,
        more_reasons=len(findings) - len(reasons),
        plots={name: metric_plots(report, name) for name in report.metrics},
        data=page_data(report, paths, show_originals),
    )


def _link(report: Report, finding: Finding) -> str | None:
    """To the view that shows a finding, in the form that `static/router.js` reads."""
    if not report.metrics or finding.kind in ("run", "custom"):
        return None
    # The gate's cases have no metric, so they open on one whose roster has the work.
    holding = (name for name, one in report.metrics.items() if finding.artwork in one.roster)
    place = {"metric": finding.metric or next(holding, next(iter(report.metrics)))}
    if finding.artwork and finding.defender:
        place |= {"view": "duel", "work": finding.artwork, "defender": finding.defender}
    elif finding.artwork:
        place |= {"view": "artwork", "work": finding.artwork}
    elif finding.artist:
        place |= {"view": "artist", "work": finding.artist}
    elif finding.kind == "coverage":
        place["section"] = "trials"
    else:
        place["view"] = "leaks"
    return f"#{urlencode(place)}"
