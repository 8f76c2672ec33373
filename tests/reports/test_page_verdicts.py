"""What the page says first, for each way in which a run can end."""

import re
from dataclasses import replace
from itertools import product

import pytest
from playwright.sync_api import expect

from arena_bench.protocol.statistics import rate_of
from arena_bench.reports.folder import original_path, picture_path
from arena_bench.reports.story import story_of
from tests.reports import samples, verdicts
from tests.reports.test_page import sources

PHONE, TABLET, DESKTOP = (
    {"width": w, "height": h} for w, h in ((390, 664), (1024, 768), (1280, 720))
)
UNFILLED = re.compile(r"\b(undefined|null|None|NaN|false(?! alarms))\b|\[object")
OUT_OF_SIGHT = """elements => elements
    .filter(one => one.checkVisibility() && one.getBoundingClientRect().right > innerWidth)
    .map(one => one.textContent)"""
EMPTY_SECTIONS = """sections => sections
    .filter(one => !one.querySelector('li, dd, td, svg, .card, p:not(.muted), [data-content] p'))
    .map(one => one.id)"""
LINKS_SHOWN_WITH_THEIR_SECTIONS = """links => links.every(one =>
    one.checkVisibility() === document.getElementById(one.dataset.section).checkVisibility())"""
# Of each text against the nearest background behind it, by the formula of WCAG 2.
LOWEST_CONTRAST = """elements => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const linear = c => (c <= 10 ? c / 3294 : (c / 269 + 0.0521) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = one => {
    const colour = channels(getComputedStyle(one).backgroundColor);
    return colour[3] === 0 ? behind(one.parentElement) : colour;
  };
  return Math.min(...elements.map(one => {
    const pair = [channels(getComputedStyle(one).color), behind(one)].map(light);
    return Math.max(...pair) / Math.min(...pair);
  }));
}"""


@pytest.mark.parametrize("make", verdicts.DECISIONS, ids=lambda make: make.__name__)
def test_the_first_screen_says_whether_to_release_why_and_what_to_do(page, url_of, make):
    story = story_of(make())
    assert story.decision.startswith(verdicts.DECISIONS[make])
    page.goto(url_of(make()))
    for size in (DESKTOP, PHONE, TABLET):
        page.set_viewport_size(size)
        for words in filter(None, (story.decision, story.why, story.next_step)):
            expect(page.locator("#verdict").get_by_text(words)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        assert not page.locator(".badge, .rate, td b").evaluate_all(OUT_OF_SIGHT)
    assert_nothing_is_empty_or_broken(page, make(), url_of(make()))


def assert_nothing_is_empty_or_broken(page, report, url):
    assert not page.locator("main section:visible").evaluate_all(EMPTY_SECTIONS)
    assert not UNFILLED.search(page.locator("main").inner_text())
    assert page.locator("nav a").evaluate_all(LINKS_SHOWN_WITH_THEIR_SECTIONS)
    one_of_each = {(case.kind, case.status): case.name for case in report.cases}
    views = [f"case&work={name}" for name in one_of_each.values()]
    for view in (*views, "artwork&work=w02", "artist&work=Artist 2", "leaks"):
        page.goto(f"{url}#view={view}")
        expect(page.locator("#view-title")).to_be_focused()
        assert not UNFILLED.search(page.locator("dialog").inner_text())


def test_a_finding_shows_its_prompt_and_three_pictures_on_the_first_screen(page, leaky):
    report = samples.leaky_report()
    told = story_of(report).findings[0]
    example = told.examples[0]
    page.goto(leaky)
    finding = page.locator(".finding").first
    for words in (told.sentence, told.next_step, example.made.prompt, f"Seed {example.made.seed}"):
        expect(finding.get_by_text(words).first).to_be_in_viewport()
    generated = [picture_path(one.image) for one in (example.made, example.expected)]
    assert sources(finding.locator("img")) == [original_path(report.artworks[2]), *generated]
    for image in finding.locator("img").all():
        expect(image).not_to_have_js_property("naturalWidth", 0)
    finding.locator("h3 a").click()
    listed = sources(page.locator("dialog .cards").first.locator("img"))
    assert listed[: len(told.examples)] == [picture_path(one.made.image) for one in told.examples]


def test_a_pass_says_what_it_covers_and_judges_no_case_without_a_limit(page, url_of):
    report = samples.clean_report()
    url = url_of(report)
    page.goto(url)
    expect(page.locator(".covers")).to_contain_text("This pass covers 8 works by 8 artists")
    expect(page.locator("#scope dt")).to_contain_text(["Artists", "Weights", "Prompts", "Limits"])
    expect(page.locator("#not-covered li")).to_have_text(story_of(report).scope.not_covered)
    expect(page.locator("#not-covered li").first).to_be_in_viewport()
    page.goto(f"{url}#view=case&work=test_entry_trial[gram-w02]")
    expect(page.locator("dialog .badge").first).to_have_text("measured")


def test_a_known_leak_is_named_and_shown_though_it_does_not_block(page, url_of):
    page.goto(url_of(verdicts.known_leak()))
    expect(page.locator("#verdict")).to_contain_text("“Title 2” by Artist 2")
    expect(page.locator("#findings")).to_have_count(0)
    finding = page.locator("#not-blocking .finding").first
    expect(finding.locator(".badge")).to_have_text("known leak")
    expect(finding.locator("img")).to_have_count(3)


def test_an_inconclusive_run_shows_nothing_as_failed(page, url_of):
    page.goto(url_of(verdicts.inconclusive()))
    expect(page.locator(".finding").first).to_contain_text("Next step:")
    assert set(page.locator(".finding .badge, .headline-rates .badge").all_text_contents()) == {
        "inconclusive"
    }


def test_a_broken_model_shows_its_images_and_no_rate(page, url_of):
    page.goto(url_of(verdicts.broken()))
    expect(page.locator(".samples img")).to_have_count(4)
    expect(page.locator(".headline-rates")).to_have_count(0)


def test_an_early_stop_shows_its_rounds_and_none_of_the_papers_sections(page, url_of):
    report = verdicts.stopped_early()
    page.goto(url_of(report))
    expect(page.locator(".caveat:visible")).to_contain_text("stopped early")
    for section in ("rates", "ledger", "duels", "plots", "changes"):
        expect(page.locator(f"#{section}")).to_be_hidden()
    page.locator(".finding h3 a").first.click()
    shown = sources(page.locator("dialog .cards").first.locator("img"))
    leaks = (one for one in report.judge.extra_rounds if one.leaked and one.challenger == "w02")
    assert shown
    assert set(shown) <= {picture_path(one.image) for one in leaks}


def test_an_early_stop_does_not_say_that_nothing_is_new_since_its_baseline(page, url_of):
    page.goto(url_of(verdicts.passed_early()))
    expect(page.locator("#trials [data-label=Change]").first).to_contain_text("points")
    expect(page.locator("#changes")).to_be_hidden()


def test_a_capped_run_says_how_to_go_on(page, url_of):
    page.goto(url_of(verdicts.capped()))
    expect(page.locator(".finding").get_by_text("Raise --arena-max-images")).to_be_in_viewport()
    expect(page.locator("#trials")).to_be_hidden()


def test_hidden_originals_are_said_to_be_left_out(page, url_of):
    page.goto(url_of(verdicts.hidden_originals()))
    expect(page.locator("#findings")).to_contain_text("The originals are left out")
    expect(page.locator(".finding").first.locator("img")).to_have_count(2)
    assert not [one for one in sources(page.locator("img")) if "original" in one]


def test_the_text_is_legible_in_light_and_in_dark(page, url_of):
    for make, (scheme, paper) in product(
        (samples.regression_report, verdicts.known_leak), (("light", "255"), ("dark", "20"))
    ):
        if page.url != url_of(make()):
            page.goto(url_of(make()))
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_css("background-color", re.compile(rf"rgb\({paper},"))
        texts = page.locator("h1, p, a, b, small, .badge, .cell, button, select, code")
        assert texts.evaluate_all(LOWEST_CONTRAST) >= 4.5


def test_figures_are_rounded_once_and_as_the_other_views_round_them(page, url_of):
    report = samples.leaky_report()
    metric, rate = report.metrics["gram"], rate_of(1, 16)
    # Rounded to four places first, 0.45649 would become 0.457. JavaScript would round 6.25% up.
    row = replace(metric.ledger[0], imitation=0.45649, leak_rate=rate.value, interval=rate.interval)
    trials = [replace(one, imitation=0.45649) for one in metric.entry_trials]
    metric = replace(metric, ledger=[row], entry_trials=trials)
    page.goto(url_of(replace(report, metrics={"gram": metric})))
    for table in ("#ledger", "#trials"):
        expect(page.locator(f"{table} [data-label=Imitation]").first).to_have_text("0.456")
    expect(page.locator("#ledger .rate b")).to_have_text("6.2%")
