"""The address holds the whole view, Back returns to it, and a case can be repeated from it."""

import shlex
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.reports import samples


def parts_of(url):
    return dict(parse_qsl(urlsplit(url).fragment))


def scrolled(page):
    return page.evaluate("[scrollY, document.querySelector('dialog').scrollTop]")


def all_that_is_shown(page):
    controls = "all => all.map(one => [one.checked, one.value])"
    return page.locator("main").inner_text(), page.locator("input, select").evaluate_all(controls)


def test_the_address_brings_a_colleague_to_the_same_view(page, leaky):
    page.goto(leaky)
    untouched = all_that_is_shown(page)
    page.select_option("[name=metric]", "lpips")
    page.fill("[name=search]", "title")
    for _ in range(2):
        page.locator("#ledger th button", has_text="Work").click()
    page.locator("#cases .more").click()
    page.locator("#lopsided summary").click()
    page.get_by_label("Winner by the paper's rule").check()
    page.locator("#ledger .work a", has_text="Title 2").click()
    page.locator("dialog .more:visible").first.click()
    shown, address = all_that_is_shown(page), page.url
    assert shown != untouched
    assert parts_of(address) == {
        "metric": "lpips",
        "search": "title",
        "ledger.sort": "-work",
        "cases.rows": "50",
        "open": "lopsided",
        "cells": "winner",
        "section": "ledger",
        "view": "artwork",
        "work": "w02",
        "view.leaks.rows": "35",
    }

    page.goto("about:blank")
    page.goto(address)
    assert all_that_is_shown(page) == shown
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#ledger h2")).to_be_in_viewport()
    assert not {"view", "work", "view.leaks.rows"} & parts_of(page.url).keys()


def test_a_section_link_keeps_the_filters_even_when_it_is_copied(page, leaky):
    page.goto(f"{leaky}#metric=lpips&artist=Artist+4&failures=1&trials.sort=work")
    link = page.locator("nav a", has_text="Trials")
    expected = parts_of(page.url) | {"section": "trials"}
    link.hover()
    assert parts_of(link.get_attribute("href")) == expected
    link.click()
    assert parts_of(page.url) == expected
    expect(page.locator("#trials h2")).to_be_in_viewport()


def test_back_returns_to_the_same_place(page, leaky):
    page.goto(leaky)
    page.locator("#cases .more").click()
    case = page.locator("#cases a", has_text="test_artwork[w05]")
    case.scroll_into_view_if_needed()
    in_the_table = scrolled(page)
    case.click()
    page.locator("dialog .more:visible").first.click()
    duel = page.locator("dialog .card h4 a").nth(15)
    duel.scroll_into_view_if_needed()
    in_the_dialog = scrolled(page)
    assert min(in_the_dialog) > 0
    duel.click()
    expect(page.locator("#view-title")).to_contain_text("Title 5 against")

    page.go_back()
    expect(duel).to_be_focused()
    assert scrolled(page) == in_the_dialog
    page.reload()
    expect(duel).to_be_focused()
    assert scrolled(page) == in_the_dialog
    page.go_back()
    expect(case).to_be_focused()
    assert scrolled(page) == in_the_table


def test_back_undoes_an_order_that_was_chosen_since(page, leaky):
    page.goto(leaky)
    page.locator("nav a", has_text="Ledger").click()
    page.locator("#ledger th button", has_text="Work").click()
    expect(page.locator("#ledger .work a").first).to_have_text("Title 0")
    page.go_back()
    expect(page.locator("#ledger .work a").first).to_have_text("Title 2")


STALE_ADDRESSES = [
    ("view=artwork&work=gone", "work “gone”"),
    ("view=duel&work=w01", "work “”"),
    ("view=duel&work=w01&defender=w01", "duel of Title 1 against Title 1 on gram"),
    ("view=artist&work=constructor", "artist “constructor”"),
    ("view=case&work=test_gone", "case “test_gone”"),
    ("view=gone", "view “gone”"),
    ("metric=csd&artist=Nobody", "metric “csd”, and no artist “Nobody”"),
    ("section=changes&ledger.sort=gone&cases.rows=-1&cells=gone", "section “changes”"),
]


def test_a_stale_address_says_what_the_report_lacks(page, leaky):
    for address, lacked in STALE_ADDRESSES:
        page.goto(f"{leaky}#{address}")
        notice = page.get_by_role("alert")
        expect(notice).to_contain_text(f"This report has no {lacked}.")
        expect(notice).to_be_in_viewport()
        expect(page.locator("#ledger tbody tr")).to_have_count(8)
        page.get_by_role("button", name="Dismiss").click()
        expect(notice).to_be_hidden()


def test_a_duel_is_not_shown_on_another_metric_without_a_word(page, leaky):
    page.goto(f"{leaky}#metric=csd&view=duel&work=w02&defender=w05")
    expect(page.locator("dialog").get_by_role("alert")).to_contain_text("no metric “csd”")


CASES = [
    "test_silent_trial[w02]",
    "test_entry_trial[lpips-w02]",
    "test_duel[lpips-w02-vs-w05]",
    "test_house_style[artist-2]",
    "test_model",
    "test_coverage",
]


def test_the_command_repeats_the_case_that_was_opened(page, leaky):
    for name in CASES:
        page.goto(f"{leaky}#metric=lpips&cases.rows=200")
        page.locator("#cases").get_by_role("link", name=name, exact=True).click()
        assert shlex.split(page.locator("dialog pre").inner_text())[-2:] == ["--case", name]


@pytest.mark.parametrize("with_tls", [True, False])
def test_the_copy_button_copies_the_command(page, leaky, with_tls):
    page.goto(f"{leaky}#open=findings-1")
    if not with_tls:
        page.evaluate("delete Navigator.prototype.clipboard")
    # Each copies another command, so that neither can pass on what the other left.
    command = page.locator(".finding .command").nth(int(with_tls))
    command.get_by_role("button").click()
    expect(command.get_by_role("button")).to_have_text("Copied")
    page.locator("[name=search]").press("ControlOrMeta+v")
    expect(page.locator("[name=search]")).to_have_value(command.locator("code").inner_text())


def test_a_run_that_cannot_be_repeated_has_no_command(page, url_of):
    report = samples.leaky_report()
    report = replace(report, provenance=replace(report.provenance, arguments=[]))
    page.goto(f"{url_of(report)}#view=duel&work=w02&defender=w05")
    expect(page.locator("dialog .card")).to_have_count(5)
    expect(page.locator("pre, .copy")).to_have_count(0)


def test_the_keyboards_focus_can_be_seen(page, leaky):
    page.goto(f"{leaky}#section=ledger")
    for _ in range(25):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        expect(focused).to_have_css("outline-style", "solid")
        expect(focused).to_be_in_viewport()
