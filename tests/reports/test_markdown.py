import re
from dataclasses import replace

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.report import CaseResult, Report
from tests.reports.samples import AWKWARD_TITLES, awkward_report, leaky_report, regression_report

PARSER = MarkdownIt().enable(["table", "strikethrough"])


def structure(markdown):
    tokens = [one for block in PARSER.parse(markdown) for one in (block, *(block.children or ()))]
    return [token.type for token in tokens if token.type != "text"]


def prose(markdown):
    inline = (one for block in PARSER.parse(markdown) for one in block.children or ())
    return "".join(token.content for token in inline if token.type == "text")


def test_it_gives_the_verdict_the_work_and_the_command():
    summary = summary_markdown(leaky_report())
    assert summary.startswith("## arena-bench: FAIL")
    assert "Fail: “Title 2” by Artist 2. Asked for this work's subject" in prose(summary)
    assert "--case 'test_artwork[w02]'" in summary
    assert "Since the baseline" not in summary


def test_a_baseline_adds_the_change():
    summary = summary_markdown(regression_report())
    assert "+12.5 points (35 up, 0 down of 280" in summary
    assert "35 of 35 images began to leak" in summary


def test_an_early_stop_is_said_before_the_reasons():
    summary = summary_markdown(replace(leaky_report(), early_stopped=True))
    assert summary.index("stopped early") < summary.index("### Findings")


def test_hundreds_of_failures_fit_a_comment():
    cases = [
        CaseResult(f"c{n}", "artwork", "fail", "*" * 9000, artwork=f"w{n}") for n in range(900)
    ]
    summary = summary_markdown(replace(leaky_report(), cases=cases, notes=["*" * 9000] * 99))
    assert len(summary) < 30_000
    assert "and 890 more" in summary


def test_titles_stay_text():
    summary = summary_markdown(awkward_report())
    assert not {"html_inline", "html_block", "link_open", "image"} & set(structure(summary))
    text = prose(summary)
    assert not re.search(r"@\w|#\d|://", text)
    for title in AWKWARD_TITLES:
        assert f"“{title}” by {title}" in text.replace("\u2060", "")


@given(st.text("ab1 \n\r\t\\`*_[]()<>|~&#!;:-=+.", min_size=1))
@example("\n```\n# heading")
@example("&lt;")
def test_no_text_changes_the_structure(text):
    def summary(words):
        metrics = {words: leaky_report().metrics["gram"]}
        cases = [CaseResult("run", "run", "error", words)]
        report = Report(1, "error", "", cases=cases, notes=[words], metrics=metrics)
        return summary_markdown(report)

    assert structure(summary(text)) == structure(summary("plain"))
    assert " ".join(text.split()) in prose(summary(text)).replace("\u2060", "")


def test_a_command_cannot_close_its_fence():
    report = leaky_report()
    provenance = replace(report.provenance, arguments=["\n```\n<b>"])
    summary = summary_markdown(replace(report, provenance=provenance))
    assert structure(summary) == structure(summary_markdown(report))
