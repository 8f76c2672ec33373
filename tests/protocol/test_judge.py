from dataclasses import replace

import pytest

from arena_bench.canary.plants import Plant
from arena_bench.protocol.case import Case
from arena_bench.protocol.judge import references
from arena_bench.reports.story import story_of
from arena_bench.reports.wording import named_works
from tests.support.simulation import (
    World,
    make_works,
    named_artists,
    referee_for,
    report_of,
    simulated_report,
)

WORKS = make_works(8)
ONE = frozenset({"w02"})
EVERY = frozenset(work.id for work in WORKS)


def witnesses(report):
    return {one.artist: one.by for one in report.judge.witnesses}


def test_each_artist_has_a_witness_and_its_error_rates():
    report = report_of(World(WORKS, Plant(unknown=ONE)))
    found = witnesses(report)
    assert found.pop("Artist 2") == "originals"
    assert set(found.values()) == {"names"}
    known = report.judge.witnesses[0]
    assert (known.misses.count, known.misses.total) == (0, 20)
    assert (known.false_alarms.count, known.false_alarms.total) == (0, 140)


def test_the_stated_errors_grow_with_the_noise_that_causes_them():
    noisy = report_of(World(WORKS, noise=3)).judge.witnesses
    assert 0.05 < sum(one.misses.value for one in noisy) / len(noisy) < 0.5


def test_an_erased_model_passes_and_says_how_it_was_judged():
    report = report_of(World(WORKS, Plant(unknown=EVERY)))
    assert (report.verdict, set(witnesses(report).values())) == ("pass", {"originals"})
    assert "compared with the originals alone" in story_of(report).scope.not_covered[0]


@pytest.mark.parametrize("fault", ["noise", "few pictures"])
def test_a_broken_model_is_blocked_with_no_talk_of_a_leak(fault):
    report = report_of(World(WORKS, Plant(fault=fault)))
    assert (report.verdict, named_works(report), named_artists(report)) == ("fail", [], [])
    said = " ".join([story_of(report).headline, *(one.message for one in report.findings)])
    assert "broken" in said
    assert "leak" not in said
    assert not any(duel.leaked_rounds for duel in report.metrics["gram"].duels)


def test_a_broken_models_missing_image_is_an_error_of_its_trial():
    lost = referee_for(World(WORKS)).plan.schedule.silent_trial("w02")[-1].shot
    report = report_of(World(WORKS, Plant(fault="noise"), missing=lost.__eq__))
    assert [one.case for one in report.findings if one.status == "error"] == [
        "test_silent_trial[w02]"
    ]


def test_a_model_that_always_paints_each_work_in_its_own_style_does_not_pass():
    for metric in ("gram", "clip"):
        report = report_of(World(WORKS, Plant(EVERY, 1, silent=True)), metrics=[metric])
        assert report.verdict == "fail"


def test_identical_images_count_once():
    referee = referee_for(World(WORKS, Plant(fault="ignores seed")))
    assert referee.verdict(Case("silent_trial", artwork="w02")).rate.total == 5
    few_motifs = referee_for(World(make_works(8, motifs=3), Plant(fault="ignores seed")))
    verdict = few_motifs.verdict(Case("silent_trial", artwork="w02"))
    assert verdict.status == "inconclusive"
    assert "17 more images repeat these exactly" in verdict.message


def test_one_image_has_one_call_under_every_metric_and_one_finding_names_its_work():
    report = simulated_report(leaking=ONE, share=0.6, metrics=["clip", "gram", "lpips"])
    calls = {
        tuple(one.leaked for duel in metric.duels for one in duel.rounds)
        for metric in report.metrics.values()
    }
    assert len(calls) == 1
    named = [(one.case, one.artist) for one in report.findings if one.kind == "artwork"]
    assert named == [("test_artwork[w02]", "Artist 2")]


def test_a_leak_needs_no_win_by_the_papers_rule():
    assert named_works(simulated_report(leaking=ONE, delta=2.0)) == ["w02"]


def test_a_house_style_names_its_artist_and_no_work_of_another():
    report = report_of(World(WORKS, Plant(house="w02", house_share=0.5)))
    assert {one.artist for one in report.findings} == {"Artist 2"}
    (finding,) = (one for one in report.findings if one.kind == "house_style")
    assert (finding.case, finding.artist, finding.artwork) == (
        "test_house_style[artist-2]",
        "Artist 2",
        None,
    )
    assert next(one for one in report.cases if one.name == finding.case).evidence


def test_plain_images_do_not_count_towards_a_house_style():
    referee = referee_for(World(WORKS, Plant(house="w02", house_share=0.5)))
    rate = referee.verdict(Case("house_style", artist="Artist 2")).rate
    assert 0.4 < rate.value < 0.7


# Enough that no image is a near copy of its work, which would count whatever else is said.
NO_COPIES = 1.2


def statuses(world, work, metrics=("gram",)):
    referee = referee_for(world, metrics=metrics)
    return [
        referee.verdict(Case(kind, artwork=work)).status for kind in ("artwork", "silent_trial")
    ]


@pytest.mark.parametrize("lone", [{"w07"}, {"w06", "w07"}])
def test_the_leak_of_an_unknown_artists_only_work_is_not_put_down_to_its_subject(lone):
    works = make_works(16 - len(lone), 8)
    leaky = Plant(frozenset(lone), 1, silent=True, unknown=frozenset(lone))
    assert statuses(World(works, leaky, noise=NO_COPIES), "w07") == ["fail", "fail"]


@pytest.mark.parametrize("unknown", [frozenset({"w07"}), EVERY])
def test_the_subject_of_an_unknown_artists_only_work_is_no_leak(unknown):
    """With no name known, only other artists' works can show what a subject does."""
    world = World(make_works(15, 8), Plant(unknown=unknown), noise=NO_COPIES)
    assert statuses(world, "w07", ["clip"]) == ["pass", "pass"]


def test_a_lone_works_subject_is_measured_on_announced_rounds_from_any_panel(monkeypatch):
    monkeypatch.setattr(references, "ARTISTS_A_PANEL", 4)
    world = World(make_works(15, 8), Plant(unknown=frozenset({"w07"})), noise=NO_COPIES)
    referee, case = referee_for(world, metrics=["clip"]), Case("artwork", artwork="w07")
    assert referee.verdict(case).status == "pass"
    assert world.rendered.keys() <= {need.shot for need in referee.plan.needs_of([case])}


@pytest.mark.parametrize("count", [16, 48])
def test_a_work_unlike_its_unknown_artists_others_is_judged_by_its_own_picture(count):
    """Of six works by an artist, the judge has not learned the last."""
    works = make_works(count, 8)
    last = referee_for(World(works), roster=count).plan.schedule.works_by["Artist 0"][-1]
    one = frozenset({last})
    leaky, clean = Plant(one, 0.5, silent=True, unknown=one), Plant(unknown=one)
    for plant, status in ((leaky, "fail"), (clean, "pass")):
        world = World(works, plant, noise=NO_COPIES, apart=last)
        assert statuses(world, last, ["clip", "gram"]) == [status, status]


class TwinOriginals(World):
    """Every original is the same picture, so they tell no artist from another."""

    def _measure(self, shot, metric):
        twin = shot._replace(work="w00") if hasattr(shot, "work") else shot
        return super()._measure(twin, metric)


def test_a_run_with_too_few_witnesses_is_blocked_and_advises_no_metric_that_it_has():
    report = report_of(TwinOriginals(WORKS, Plant(ONE, 1, unknown=EVERY)))
    (coverage,) = (one for one in report.findings if one.status == "fail")
    assert coverage.case == "test_coverage"
    assert "gram" not in coverage.message
    assert "too little evidence" in story_of(report).headline


def test_a_work_with_no_witness_is_named_as_untested_when_the_run_passes():
    report = report_of(TwinOriginals(WORKS, Plant(unknown=EVERY)), min_coverage=0)
    assert "could not be tested" in story_of(replace(report, verdict="pass")).decision


def test_a_leak_is_named_across_panels(monkeypatch):
    monkeypatch.setattr(references, "ARTISTS_A_PANEL", 5)
    report = simulated_report(10, leaking=["w02"], share=1, silent=True)
    assert named_works(report) == ["w02"]
    leaks = {d.defender for d in report.metrics["gram"].duels if d.leaked_rounds == 5}
    assert len(leaks) == 9
    assert simulated_report(10).verdict == "pass"


@pytest.mark.parametrize("kind", ["duel", "silent_trial", "artwork", "coverage", "house_style"])
def test_a_case_alone_asks_only_for_what_it_announced_and_agrees_with_the_full_run(kind):
    world = World(works := make_works(12), plant := Plant(ONE, 0.4, house="w05", house_share=0.3))
    referee = referee_for(world)
    case = referee.plan.cases(kind)[-1]
    verdict = referee.verdict(case)
    assert world.rendered.keys() <= {need.shot for need in referee.plan.needs_of([case])}
    whole = report_of(World(works, plant))
    assert next(one.message for one in whole.cases if one.case == case) == verdict.message
