"""The page on paper, read back from the PDF that Chromium prints."""

import numpy as np
import pypdfium2
import pytest
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from arena_bench.reports import wording
from arena_bench.reports.story import story_of
from tests.reports import samples, verdicts
from tests.support.simulation import make_works, simulated_report

# A4, the narrower paper, between its margins.
PRINTABLE_PIXELS = 680
SMALLEST_OVERPRINT_POINTS = 2


def squeezed(text):
    """Lines may break anywhere, and the PDF has a mark of its own for a hyphen at a line's end."""
    return "".join(text.replace("\ufffe", "-").replace("\x02", "-").split())


def worst_overprint(boxes):
    starts, ends = np.hsplit(np.array(boxes), 2)
    shared = np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)
    return np.triu(shared.min(axis=2), 1).max()


class Printed:
    """Fails if anything is too wide for the paper, or if text lies over other text or a picture."""

    def __init__(self, page, paper="A4"):
        self.sheets, self.pictures = [], 0
        with pypdfium2.PdfDocument(page.pdf(format=paper)) as pdf:
            for sheet in pdf:
                text = sheet.get_textpage()
                boxes = [text.get_rect(n) for n in range(text.count_rects())]
                pictures = [one.get_bounds() for one in sheet.get_objects([FPDF_PAGEOBJ_IMAGE])]
                assert worst_overprint(boxes + pictures) < SMALLEST_OVERPRINT_POINTS
                self.sheets.append(squeezed(text.get_text_range()))
                self.pictures += len(pictures)
        # Chromium shrinks and clips what is too wide, so the PDF itself does not show it.
        page.emulate_media(media="print")
        page.set_viewport_size({"width": PRINTABLE_PIXELS, "height": 1000})
        assert page.evaluate("document.documentElement.scrollWidth") == PRINTABLE_PIXELS

    def count(self, words):
        return "".join(self.sheets).count(squeezed(words))

    def lacks(self, *texts):
        return [words for words in texts if not self.count(words)]


def assert_whole(printed, report):
    story = story_of(report)
    assert squeezed(story.decision) in printed.sheets[0]
    assert not printed.lacks(
        story.why, story.next_step, *story.caveats, wording.WHAT_A_FINDING_MEANS
    )
    assert not printed.lacks(story.scope.covers, *story.scope.not_covered, story.method)
    assert not printed.lacks(*story.scope.facts.values())
    for told in (*story.findings, *story.not_blocking):
        assert not printed.lacks(told.heading, told.sentence, told.next_step, told.repeat or "")
        pictured = [f"“{one.made.prompt}” Seed {one.made.seed}" for one in told.examples]
        assert not pictured or any(map(printed.count, pictured))
    provenance = report.provenance
    assert not printed.lacks(provenance.collection_sha256, *provenance.settings)
    assert not printed.lacks(*(one.weights_sha256 for one in provenance.metrics.values()))


@pytest.mark.parametrize("make", verdicts.DECISIONS, ids=lambda make: make.__name__)
def test_every_ending_prints_whole(page, url_of, make):
    page.goto(url_of(make()))
    assert_whole(Printed(page), make())


def test_every_finding_is_printed_with_its_pictures_though_the_page_folds_some(page, url_of):
    works = make_works(14)
    report = simulated_report(works, [work.id for work in works], 0.6, roster=3)
    findings = story_of(report).findings
    page.emulate_media(color_scheme="dark")
    page.goto(url_of(report))
    assert page.locator(".finding:visible").count() < len(findings)
    printed = Printed(page, "Letter")
    assert_whole(printed, report)
    assert printed.pictures == 3 * len(findings)
    assert squeezed(findings[0].sentence) in printed.sheets[0]


def test_the_verdict_is_printed_in_strong_ink_even_from_dark_mode(page, leaky):
    page.emulate_media(color_scheme="dark")
    page.goto(leaky)
    with pypdfium2.PdfDocument(page.pdf(format="A4")) as pdf:
        sheet, scale = pdf[0], 4
        text = sheet.get_textpage()
        left, bottom, right, top = text.get_charbox(
            text.search("FAIL", match_case=True).get_next()[0]
        )
        height = sheet.get_height()
        box = [scale * one for one in (left, height - top, right, height - bottom)]
        darkest, lightest = sheet.render(scale).to_pil().crop(box).convert("L").getextrema()
    assert darkest < 90
    assert lightest > 230


def test_an_open_duel_prints_once_and_whole(page, url_of):
    report = samples.regression_report()
    duel = next(one for one in report.metrics["gram"].duels if one.leaked)
    page.goto(f"{url_of(report)}#view=duel&work={duel.challenger}&defender={duel.defender}")
    printed = Printed(page)
    assert len(printed.sheets) == 2
    assert printed.count(story_of(report).decision) == printed.count("Repeat this case") == 1
    assert [printed.count(f"Seed {one.seed}") for one in duel.rounds] == [1] * 5
    assert printed.pictures == 2 + 2 * 5


def test_long_and_awkward_prompts_stay_on_the_paper(page, url_of):
    case = samples.detailed_case("prompts", samples.AWKWARD_PROMPTS)
    page.goto(url_of(samples.clean_but_for(case)))
    assert not Printed(page).lacks(samples.AWKWARD_PROMPTS[0], "long" * 100)
