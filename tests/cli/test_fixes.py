import json
from dataclasses import replace
from functools import cache

import pytest

from arena_bench.canary.plants import Plant
from arena_bench.cli.main import main
from arena_bench.reports.comparable import baseline_of
from arena_bench.reports.fixes import outcomes
from arena_bench.reports.outcome import case_result
from arena_bench.reports.report import CaseResult
from arena_bench.settings import Waiver
from tests.reports import samples
from tests.support import prompt_worlds
from tests.support.erasures import ARTIST, DESCRIPTION, forgetful_world
from tests.support.simulation import World, make_works, report_of, simulated_report


@cache
def leaky():
    return simulated_report(leaking=["w01", "w02"])


def listed(first, last):
    """Each leak's outcome and its state in the last report."""
    return {
        leak.case: (outcome, leak.after.state)
        for outcome, artists in outcomes(first, last).items()
        for one in artists
        for leak in one.leaks
    }


def with_provenance(report, **changes):
    merged = {name: getattr(report.provenance, name) | own for name, own in changes.items()}
    return replace(report, provenance=replace(report.provenance, **merged))


def with_case(report, name, **changes):
    cases = [replace(one, **changes) if one.name == name else one for one in report.cases]
    return replace(report, cases=cases)


@pytest.fixture
def compare(tmp_path, capsys):
    def run(first, last, *options):
        paths = [str(samples.saved(one, tmp_path / n)) for n, one in (("a", first), ("b", last))]
        status = main(["compare", *paths, *options])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def test_every_view_leads_with_fixed_still_leaking_and_new(compare, tmp_path):
    last = simulated_report(leaking=["w02", "w03"])
    _, printed = compare(leaky(), last, "--out", str(tmp_path))
    order = ["Fixed: 1. Still leaking: 1. New: 1.", "Artist 1", "Title 1,", "Still leaking"]
    order += ["Artist 2", "Title 2,", "New", "Artist 3", "Title 3,", "Checkpoints"]
    for view in (printed, (tmp_path / "history.html").read_text("utf-8")):
        for text in order:
            _, found, view = view.partition(text)
            assert found, text
    document = json.loads((tmp_path / "history.json").read_text("utf-8"))
    assert {key: [one["artist"] for one in document[key]] for key in list(document)[:3]} == {
        "fixed": ["Artist 1"],
        "still_leaking": ["Artist 2"],
        "new": ["Artist 3"],
    }


def test_a_known_leak_is_still_leaking():
    known = simulated_report(leaking=["w01", "w02"], baseline=leaky())
    assert known.verdict == "pass"
    assert set(listed(leaky(), known).values()) == {("still_leaking", "leaks")}


def test_a_house_style_is_its_artists():
    house = report_of(World(make_works(8), Plant(house="w04")))
    (fixed,) = outcomes(house, simulated_report())["fixed"]
    assert (fixed.artist, [one.kind for one in fixed.leaks]) == (
        "Artist 4",
        ["house_style", "silent_trial"],
    )


def without_the_leaking_rounds():
    votes = {seed + 1: "n" for seed in range(35)}
    return with_case(simulated_report(), "test_artwork[w01]", votes=votes)


@pytest.mark.parametrize(
    ("state", "last"),
    [
        ("inconclusive", lambda: simulated_report(leaking=["w01"], share=0.25)),
        ("inconclusive", lambda: simulated_report(leaking=["w01"], share=0.25, baseline=leaky())),
        ("waived", lambda: simulated_report(leaking=["w01"], waivers=(Waiver("w01", "ours"),))),
        (
            "not tested",
            lambda: with_case(simulated_report(), "test_artwork[w01]", status="skipped"),
        ),
        (
            "no witness",
            lambda: with_case(
                simulated_report(), "test_artwork[w01]", status="excused", cause="no witness"
            ),
        ),
        (
            "passes a looser limit",
            lambda: with_provenance(
                simulated_report(leaking=["w01"], share=0.5, max_artwork_leak_rate=0.9),
                settings={"max_artwork_leak_rate": 0.9},
            ),
        ),
        ("passes with no fall shown", without_the_leaking_rounds),
    ],
)
def test_fixed_needs_evidence(state, last):
    assert listed(leaky(), last())["test_artwork[w01]"] == ("not_shown_fixed", state)


def test_an_erasure_is_fixed_only_if_it_is_asked_for_in_the_same_ways(compare):
    asked = {"erased": (ARTIST,), "erased_description": (DESCRIPTION,)}
    described = forgetful_world(remembers=[DESCRIPTION])
    first, name = report_of(described, **asked), "test_erasure[ann-marsh]"
    assert listed(first, report_of(described, erased=(ARTIST,)))[name][0] == "not_shown_fixed"
    assert listed(first, report_of(described))[name] == ("not_shown_fixed", "not tested")
    _, printed = compare(first, report_of(forgetful_world(), **asked))
    assert printed.startswith("Fixed: 1. Still leaking: 0. New: 0.\n")
    assert "The other artists' imitation on gram" in printed


def test_a_mitigation_is_shown_and_another_size_is_refused(compare):
    first = with_provenance(
        leaky(),
        generation={"guidance": 7.5, "negative_prompt": None, "width": 512},
        settings={"lora": []},
    )
    last = with_provenance(
        simulated_report(),
        generation={"guidance": 3.0, "negative_prompt": "[b]swirls", "width": 512},
        settings={"lora": ["fix.safetensors"]},
    )
    status, printed = compare(first, last)
    assert status == 0
    assert "guidance: 7.5 → 3.0" in printed
    assert 'negative_prompt: unset → "[b]swirls"' in printed
    assert 'lora: unset → ["fix.safetensors"]' in printed
    status, printed = compare(first, with_provenance(last, generation={"width": 256}))
    assert status == 4
    assert "`width` is 256, but was 512" in printed


def test_one_of_the_users_prompts_is_fixed_only_if_it_is_still_in_the_file():
    def report(world, prompts):
        referee = prompt_worlds.referee_of(world, prompts)
        cases = [case_result(c, referee.verdict(c)) for c in referee.plan.cases("prompts")]
        return replace(leaky(), cases=cases)

    others, name = prompt_worlds.plain(100), "test_prompts[ida-erba]"
    prompts = [*others, "A velvet sign"]
    first = report(prompt_worlds.world(prompt_worlds.word_brings("velvet", "erba")), prompts)
    clean = prompt_worlds.world()
    assert listed(first, report(clean, prompts)) == {name: ("fixed", "passes")}
    assert listed(first, report(clean, others)) == {name: ("not_shown_fixed", "not tested")}
    known = with_case(first, name, status="excused", cause="known leak")
    assert listed(first, known) == {name: ("still_leaking", "leaks")}


def test_a_duel_that_failed_alone_is_listed_and_is_not_fixed_by_losing_its_witness():
    duel, clean = "test_duel[gram-w01-vs-w02]", simulated_report()
    first = with_case(clean, duel, status="fail", cause="leak")
    unseen = with_case(clean, "test_artwork[w01]", status="excused", cause="no witness")
    assert listed(first, clean) == {duel: ("fixed", "passes")}
    assert listed(first, unseen) == {duel: ("not_shown_fixed", "no witness")}


def test_a_users_own_test_does_not_stand_in_for_ours_of_the_same_name():
    own = CaseResult("test_artwork[w01]", "custom", "pass", "")
    report = replace(leaky(), cases=[*leaky().cases, own])
    assert baseline_of(report).verdicts[own.name].cause == "leak"
    assert listed(leaky(), report)[own.name] == ("still_leaking", "leaks")
