from dataclasses import replace

from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.page.data import page_data
from arena_bench.reports.story import story_of
from tests.reports.samples import leaky_report


def test_views_tell_untitled_works_apart_by_their_ids():
    report = leaky_report()
    report = replace(report, artworks=[replace(work, title="") for work in report.artworks])
    assert "Untitled (w02) by Artist 2" in summary_markdown(report).replace("\\", "")
    shown = [work["title"] for work in page_data(report, story_of(report), (), False)["works"]]
    assert shown == [f"Untitled ({work.id})" for work in report.artworks]
