"""The page's tables, heat map and dialogs."""

import shlex

from playwright.sync_api import expect

from arena_bench.canary.plants import Plant
from arena_bench.cli.history import show_history
from arena_bench.reports.folder import Pictures, picture_path
from arena_bench.reports.outcome import error_report
from arena_bench.reports.report import CaseResult
from arena_bench.reports.views import write_views
from tests.reports import samples
from tests.support.simulation import World, make_works, report_of, simulated_report


def duel_of(report, challenger, defender):
    duels = report.metrics["gram"].duels
    return next(one for one in duels if (one.challenger, one.defender) == (challenger, defender))


def sources(images):
    return images.evaluate_all("images => images.map(image => image.getAttribute('src'))")


def test_a_reason_is_one_click_from_its_pictures(page, leaky):
    page.goto(leaky)
    expect(page.locator("h1")).to_contain_text("Blocked: the model painted in the style of")
    page.locator(".finding h3 a").first.click()
    expect(page.locator("#view-title")).to_have_text("Title 2 by Artist 2 gram")
    expect(page.locator("dialog h3")).to_contain_text(["Worst leaks", "Repeat", "Silent", "Entry"])
    expect(page.locator("dialog .card.leaked img").first).to_have_js_property("naturalWidth", 16)
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()


def test_a_click_on_the_heat_map_opens_that_duel(page, leaky):
    page.goto(leaky)
    cell = page.locator("[aria-label='Title 2 against Title 5: 5 of 5 rounds leaked; fail']")
    expect(cell).to_have_text("5")
    cell.click()
    view, duel = page.locator("dialog"), duel_of(samples.leaky_report(), "w02", "w05")
    expect(view.locator(".prompt")).to_have_text([one.prompt for one in duel.rounds])
    assert sources(view.locator(".card img")) == [picture_path(one.image) for one in duel.rounds]
    first = duel.rounds[0]
    scores = view.locator(".card").first.locator("dd").all_inner_texts()[:2]
    assert scores == [f"{first.challenger_score:.3f}", f"{first.defender_score:.3f}"]
    expect(view.locator("aside img")).to_have_count(2)
    expect(view).to_contain_text("the challenger's style can be seen")
    expect(view.locator("pre")).to_have_text(
        "arena-bench run --arena-model=simulation --arena-out=arena-case "
        "--case 'test_duel[gram-w02-vs-w05]'"
    )
    page.reload()
    expect(page.locator("#view-title")).to_have_text("Title 2 against Title 5 gram")


def test_the_heat_map_works_by_keyboard(page, leaky):
    page.goto(f"{leaky}#section=duels")
    expect(page.locator("#duels")).to_be_focused()
    # The ledger's order is 2, 0, 1, 3. Going down from (2, 0) skips the empty cell (0, 0).
    for key in ("Tab", "Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#view-title")).to_have_text("Title 1 against Title 3 gram")
    page.keyboard.press("Escape")
    expect(page.locator("[aria-label^='Title 1 against Title 3']")).to_be_focused()
    expect(page).to_have_url(f"{leaky}#section=duels&metric=gram")
    page.keyboard.press("Tab")
    expect(page.locator("#duels summary")).to_be_focused()


def test_filters_and_sorting(page, leaky):
    page.goto(leaky)
    titles = page.locator("#ledger .work a")
    by_work = page.locator("#ledger th button", has_text="Work")
    by_work.click()
    expect(titles).to_have_text([f"Title {n}" for n in range(8)])
    by_work.press("Enter")
    expect(titles).to_have_text([f"Title {n}" for n in reversed(range(8))])
    page.locator("#ledger th button", has_text="Leak rate").click()
    expect(titles.first).to_have_text("Title 2")
    expect(page.locator("#ledger [aria-sort=descending]")).to_have_text("Leak rate")

    page.select_option("[name=artist]", "Artist 4")
    expect(titles).to_have_text(["Title 4"])
    expect(page.locator(".heat tbody tr")).to_have_count(1)
    page.select_option("[name=artist]", "")
    page.fill("[name=search]", "title 6")
    expect(titles).to_have_text(["Title 6"])
    page.fill("[name=search]", "")
    page.check("[name=failures]")
    page.select_option("[name=metric]", "lpips")
    page.reload()
    expect(titles).to_have_text(["Title 2"])
    expect(page.locator("#cases code").first).to_have_text("test_artwork[w02]")
    expect(page.locator("#cases .badge.pass")).to_have_count(0)
    expect(page.locator("#plots svg:visible")).to_have_count(3)
    expect(page.locator("#plots svg:visible").first).to_contain_text("lower is closer")


def test_a_baseline_shows_before_and_after_on_one_seed(page, url_of):
    page.goto(url_of(samples.regression_report()))
    expect(page.locator("#changes .card").first).to_contain_text("Before: no leak")
    expect(page.locator("#ledger tbody tr").last).to_contain_text("down from 1")
    page.locator("label", has_text="Change since the baseline").click()
    cell = page.locator("[aria-label^='Title 2 against Title 5']")
    expect(cell).to_have_text("+5")
    cell.click()
    expect(page.locator("dialog")).to_be_visible()
    reports = (samples.clean_report(), samples.regression_report())
    pair = [picture_path(duel_of(one, "w02", "w05").rounds[0].image) for one in reports]
    assert pair[0] != pair[1]
    assert sources(page.locator("dialog .card").first.locator("img")) == pair


def test_a_silent_leak_opens_on_its_trial_without_originals(page, url_of):
    report = simulated_report(leaking=["w03"], share=0, silent=True, show_originals=False)
    page.goto(url_of(report))
    page.locator(".finding h3 a").first.click()
    expect(page.locator("dialog h3").first).to_have_text("Silent Trial")
    expect(page.locator("dialog .card.leaked")).to_have_count(8)
    page.locator("dialog .more:visible").first.click()
    expect(page.locator("dialog .card.leaked")).to_have_count(20)
    expect(page.locator("dialog aside")).to_contain_text("The originals are left out")


def test_a_house_style_and_a_work_outside_the_roster_open_on_their_pictures(page, url_of):
    world = World(make_works(8), Plant(frozenset({"w00"}), 1, house="w03"))
    url = url_of(report_of(world, must_test=tuple(w.id for w in world.works[1:]), roster=7))
    for finding, title, pictures in (
        ("Artist 3", "Artist 3: house style", 4),
        ("Title 0", "Title 0", 8),
    ):
        page.goto(url)
        page.locator(".finding h3 a", has_text=finding).first.click()
        expect(page.locator("#view-title")).to_contain_text(title)
        expect(page.locator("dialog .cards").first.locator(".leaked")).to_have_count(pictures)
    expect(page.locator("#judge tbody tr")).to_have_count(8)


def test_titles_stay_text(page, url_of):
    url, works = url_of(samples.awkward_report()), samples.awkward_works()
    page.goto(url)
    assert set(page.locator("#ledger .work a").all_text_contents()) == set(samples.AWKWARD_TITLES)
    assert set(page.locator("use title").all_text_contents()) == set(samples.AWKWARD_TITLES)
    expect(page.locator("#notes li")).to_have_text(list(samples.AWKWARD_TITLES))
    expect(page.locator("script")).to_have_count(2)
    page.locator(".finding h3 a", has_text="onerror").click()
    expect(page.locator("#view-title")).to_contain_text(works[1].title)
    command = shlex.split(page.locator("dialog pre").inner_text())
    assert command[-1] == f"test_artwork[{works[1].id}]"
    page.goto(f"{url}#view=leaks")
    expect(page.locator("dialog .card")).to_have_count(12)
    page.goto(f"{url}#view=duel&metric=none&work=<b>&defender=__proto__")
    expect(page.locator("#view-title")).to_be_hidden()
    expect(page.locator("#stale")).to_contain_text("no work “<b>”")


def test_an_artist_opens_on_all_their_works(page, url_of):
    page.goto(url_of(samples.two_works_each()))
    expect(page.locator(".artists tbody tr").first).to_contain_text("Artist 2 failnames 50%")
    rows = page.locator(".artists tbody").first.locator("th")
    expect(rows).to_have_text(["Artist 2", "Title 2", "Title 6"])
    rows.first.locator("a").click()
    expect(page.locator("dialog tbody .badge")).to_have_text(["fail", "pass"])


def test_a_large_collection_shows_a_part_and_reaches_the_rest(page, url_of):
    page.goto(url_of(samples.crowded_report()))
    expect(page.locator(".finding:visible")).to_have_count(12)
    expect(page.locator("#more-findings > summary")).to_have_text("1,187 more findings")
    expect(page.locator(".artists tbody:visible")).to_have_count(20)
    page.get_by_text("and 197 more works").click()
    expect(page.locator("dialog .more")).to_have_text("Show more (190 left)")
    page.locator("dialog tbody a").first.click()
    expect(page.locator("dialog")).to_contain_text("chosen offline from the bundled scenes")
    expect(page.locator("dialog .motifs")).to_have_text("A scene.")


def test_a_comparison_work_neither_passes_nor_fails(page, url_of):
    page.goto(url_of(samples.protecting(samples.leaky_report(), "Artist 5")))
    expect(page.locator(".covers")).to_contain_text("This pass covers 1 work by Artist 5.")
    expect(page.locator(".artists tbody")).to_have_count(1)
    for table in ("#ledger", "#trials"):
        expect(page.locator(f"{table} .badge.comparison")).to_have_count(7)
    page.locator("#compared summary").click()
    page.locator("#compared a", has_text="Artist 2").click()
    expect(page.locator("dialog .badge")).to_have_text(["comparison", "comparison"])


def test_prompts_stay_text_and_keep_their_pictures(page, url_of):
    case = samples.detailed_case("prompts", [*samples.AWKWARD_PROMPTS, *"abcdefgh"])
    page.goto(url_of(samples.clean_but_for(case)))
    expect(page.locator(".lines .prompt").first).to_have_text(samples.AWKWARD_PROMPTS[0])
    expect(page.locator("script")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator(".finding h3 a").click()
    page.locator("dialog .more:visible").click()
    expect(page.locator(".detail")).to_have_count(12)
    assert page.locator(".detail > .prompt").all_text_contents() == [d.label for d in case.details]
    pictures = [picture_path(one.evidence[0].image) for one in case.details]
    assert sources(page.locator(".detail img")) == pictures


def test_a_users_own_case_shows_its_pictures(page, url_of):
    evidence = (samples.exhibit("A poster."),)
    case = CaseResult("test_poster", "custom", "fail", "No.", artist="artist 3", evidence=evidence)
    page.goto(url_of(samples.clean_but_for(case)))
    expect(page.locator(".example figcaption b")).to_have_text(
        ["The original", "What the model made"]
    )
    page.locator(".finding h3 a").click()
    assert sources(page.locator("dialog .card img")) == [picture_path(evidence[0].image)]
    expect(page.locator("dialog .command, .finding .command")).to_have_count(0)


def test_an_error_with_nothing_measured(page, url_of):
    page.goto(url_of(error_report("The disk <is> full.")))
    expect(page.locator("h1")).to_contain_text("no verdict")
    expect(page.locator(".finding")).to_contain_text("The disk <is> full.")


def test_a_history_shows_the_trend_and_links_to_reports_outside_its_folder(page, tmp_path):
    works = samples.awkward_works()
    reports = (simulated_report(works), samples.awkward_report())
    folders = [samples.saved(one, tmp_path / f"step #{n}") for n, one in enumerate(reports)]
    write_views(reports[1], folders[1], Pictures())
    show_history(folders, tmp_path / "else" / "where")
    page.goto((tmp_path / "else" / "where" / "history.html").as_uri())
    expect(page.locator("h1")).to_have_text("Leakage rose, from checkpoint 2 (<b>model</b>) on.")
    expect(page.locator("svg")).to_have_count(3)
    rows = page.locator(".trends").first.locator("tbody th").all_text_contents()
    assert set(rows) == {"All works", *(f"{work.title} by {work.artist}" for work in works)}
    page.locator("table a").click()
    expect(page.locator("h1")).to_contain_text("Blocked: the model painted in the style of")
