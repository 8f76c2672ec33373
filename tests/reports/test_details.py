"""Cases with details: the user's prompts, an erasure, and a user's own test."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arena_bench.reports import gallery
from arena_bench.reports.folder import picture_path
from arena_bench.reports.junit import junit_xml
from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.report import CaseResult
from arena_bench.reports.story import story_of
from arena_bench.reports.views import write_views
from tests.reports.samples import (
    AWKWARD_PROMPTS,
    clean_but_for,
    detailed_case,
    exhibit,
    on_the_terminal,
    plain_pictures,
)
from tests.reports.test_markdown import prose, structure

PROMPTS = detailed_case("prompts", [f"Prompt {n}." for n in range(7)])
ERASURE = detailed_case("erasure", ["by title"], cause="not erased")
OWN = CaseResult("test_own", "custom", "fail", "No.", cause="leak", evidence=(exhibit("Ours."),))


def junit_case(case):
    root = ElementTree.fromstring(junit_xml(clean_but_for(case), Path("out")))
    return next(one for one in root.iter("testcase") if one.get("name") == case.name)


def text_views(case):
    report = clean_but_for(case)
    return [on_the_terminal(report), junit_case(case).findtext("failure"), summary_markdown(report)]


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([PROMPTS], "^Blocked: your own prompts brought the style of Artist 3 unasked.$"),
        ([ERASURE], "^Blocked: the style of Artist 3 should be erased"),
        ([PROMPTS, ERASURE], "unasked. Also, the style of Artist 3 should be erased"),
        ([OWN], "^Blocked: 1 of your own tests failed.$"),
        (
            [replace(PROMPTS, status="excused", cause="known leak")],
            "1 artist's style still leaks",
        ),
    ],
)
def test_each_kind_has_its_headline(cases, words):
    assert re.search(words, story_of(clean_but_for(*cases)).headline)


def test_every_view_gives_the_worst_details_with_their_rates():
    terminal, junit, summary = text_views(PROMPTS)
    for view in (terminal, junit, summary):
        assert 'Fail, 3 of 4 images (75%): "Prompt 0."' in view
    assert all("2 more of these" in view for view in (junit, summary))
    assert "| House style | Prompts |" in summary


def test_a_proven_erasure_is_shown_though_it_does_not_block(tmp_path):
    report = clean_but_for(detailed_case("erasure", ["by title"], "pass", None))
    write_views(report, tmp_path, plain_pictures(tmp_path))
    page = (tmp_path / "report.html").read_text("utf-8").partition("<script")[0]
    junit = junit_case(report.cases[-1]).find("properties/property").get("value")
    for view in (on_the_terminal(report), summary_markdown(report), page, junit):
        assert "The erasure case of Artist 3 has this message." in view
        assert "by title" in view


def test_the_terminal_counts_the_ways_of_asking_that_it_leaves_out():
    case = detailed_case("erasure", [f"by way {n}" for n in range(6)], "pass", None)
    terminal = on_the_terminal(clean_but_for(case))
    assert "asked by way 3" in terminal
    assert "The report has 2 more such results." in terminal


@pytest.mark.parametrize("case", [PROMPTS, OWN], ids=["prompts", "custom"])
def test_attached_pictures_are_kept_however_full_the_folder_is(case, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "FOLDER_BYTES", 0)
    monkeypatch.setattr(gallery, "LEAST_PICTURE_BYTES", 0)
    write_views(clean_but_for(case), tmp_path / "out", plain_pictures(tmp_path))
    attached = re.findall(r"\|(.*)]]", junit_case(case).findtext("system-out"))
    shown = case.evidence or [detail.evidence[0] for detail in case.details[:5]]
    assert attached == [str(Path("out", picture_path(one.image))) for one in shown]
    assert all((tmp_path / path).is_file() for path in attached)


@pytest.mark.parametrize("prompt", AWKWARD_PROMPTS, ids=["html", "markup", "control", "long"])
def test_a_prompt_stays_text(prompt):
    case, plain = (detailed_case("prompts", [one]) for one in (prompt, "plain"))
    terminal, junit, summary = text_views(replace(case, message=f"It came with {prompt}"))
    own = junit_case(replace(OWN, evidence=(exhibit(prompt),))).findtext("failure")
    assert structure(summary) == structure(summary_markdown(clean_but_for(plain)))
    assert not re.search(r"@\w|#\d|://", prose(summary))
    assert len(junit.splitlines()) == len(text_views(plain)[1].splitlines())
    assert len(own.splitlines()) == len(junit_case(OWN).findtext("failure").splitlines())
    for view in (terminal, junit, own, prose(summary).replace("\u2060", "")):
        assert len(view) < 4000
        assert not re.search("[\0\x1b\r\u202e]", view)
        assert "".join(prompt[:14].split()) in "".join(view.split())
