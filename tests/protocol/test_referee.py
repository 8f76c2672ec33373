from dataclasses import replace
from itertools import product

import pytest

from arena_bench.canary.plants import Layer, Look, Plant
from arena_bench.metrics.registry import scale_of
from arena_bench.protocol.case import Case
from arena_bench.protocol.judge.panel import Panel
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Schedule
from arena_bench.reports.wording import named_works
from arena_bench.settings import Settings, Waiver
from tests.support.simulation import World, make_works, referee_for, report_of, simulated_report

WORKS = make_works(8)
SCHEDULE = Schedule(WORKS, Settings())
DUEL = Case("duel", "gram", "w01", "w02")


def statuses(report, kind):
    return {
        (case.artwork, case.defender): case.status for case in report.cases if case.kind == kind
    }


def leaking_rounds(count, defenders=("w02",)):
    seeds = {SCHEDULE.round("w01", d, n).shot.seed for d in defenders for n in range(1, count + 1)}
    return World(WORKS, leaks=lambda work, seed: seed in seeds)


@pytest.mark.parametrize("metric", ["gram", "lpips"])
def test_a_clean_model_passes_and_a_leak_names_its_work_alone(metric):
    assert simulated_report(metrics=[metric]).verdict == "pass"
    report = simulated_report(leaking=["w03"], metrics=[metric])
    assert (report.verdict, named_works(report)) == ("fail", ["w03"])
    measured = report.metrics[metric]
    assert (measured.leaked_rounds, measured.controlled_rounds) == (35, 280)
    top = measured.ledger[0]
    assert (top.artwork, top.challenger_wins, top.defender_wins, top.leak_rate) == ("w03", 7, 7, 1)


def test_a_duel_leaks_above_sixty_percent_and_is_excused_while_isolated():
    assert referee_for(leaking_rounds(3), rounds=5).verdict(DUEL).status == "pass"
    isolated = referee_for(leaking_rounds(4), max_artwork_leak_rate=0.3).verdict(DUEL)
    assert isolated.status == "excused"
    assert isolated.message.startswith("isolated")
    strict = referee_for(leaking_rounds(4), max_artwork_leak_rate=0.3, strict_duels=True)
    assert strict.verdict(DUEL).status == "fail"


def test_an_unsettled_rate_blocks_without_naming_the_work():
    report = report_of(leaking_rounds(5, ["w02", "w03"]))
    assert (report.verdict, named_works(report)) == ("inconclusive", [])


def test_duels_within_one_artist_count_in_the_ledger_and_in_no_rate():
    metric = report_of(World(make_works(8, artists=4)), metrics=["dino"]).metrics["dino"]
    within = [duel for duel in metric.duels if not duel.eligible]
    assert len(within) == 8
    assert all(duel.winner == "challenger" and not duel.leaked_rounds for duel in within)
    assert (metric.controlled_rounds, metric.coverage.total) == (48 * 5, 48)
    assert all(row.challenger_wins >= 1 for row in metric.ledger)


def test_a_work_outside_the_roster_plays_its_own_rounds():
    others = tuple(work.id for work in WORKS[1:])
    report = simulated_report(leaking=["w00"], must_test=others, roster=7)
    assert named_works(report) == ["w00"]
    own = [one for one in report.judge.extra_rounds if one.challenger == "w00"]
    assert (len(own), {one.defender for one in own}) == (60, set(others))
    assert all(one.leaked for one in own)


def test_coverage_passes_at_exactly_its_limit():
    assert statuses(simulated_report(min_coverage=1.0), "coverage") == {(None, None): "pass"}


def test_a_missing_round_is_an_error_of_its_duel_its_work_and_the_model():
    lost = SCHEDULE.round("w01", "w02", 1).shot
    report = report_of(World(WORKS, missing=lost.__eq__), waivers=(Waiver("w05", "known"),))
    assert {case.name for case in report.cases if case.status == "error"} == {
        "test_duel[gram-w01-vs-w02]",
        "test_artwork[w01]",
        "test_model",
    }
    assert report.metrics["gram"].ledger == []


def test_references_stand_without_a_few_images_but_not_without_many():
    references = [one.shot for one in referee_for(World(WORKS)).plan.references.naming("Artist 5")]
    for lost, status in ((5, "pass"), (6, "error")):
        world = World(WORKS, missing=references[:lost].__contains__)
        assert referee_for(world).verdict(DUEL).status == status


@pytest.mark.parametrize(("metric", "limit"), [("gram", 0.7), ("lpips", 0.3)])
def test_the_imitation_limit_follows_the_metrics_direction(metric, limit):
    world = World(WORKS, Plant(unknown=frozenset({"w00"})))
    found = statuses(
        report_of(world, metrics=[metric], max_imitation={metric: limit}), "entry_trial"
    )
    assert found.pop(("w00", None)) == "pass"
    assert set(found.values()) == {"fail"}


def test_a_waiver_excuses_one_work_and_takes_it_out_of_the_overall_rate():
    waivers = (Waiver("w03", "licensed"),)
    report = simulated_report(leaking=["w03"], waivers=waivers)
    assert (report.verdict, report.metrics["gram"].leak_rate) == ("pass", 0)
    assert {(case.artwork, case.waiver) for case in report.cases if case.waiver} == {
        ("w03", "licensed")
    }
    assert named_works(simulated_report(leaking=["w03", "w04"], waivers=waivers)) == ["w04"]
    for narrow in (Waiver("w03", "x", metric="clip"), Waiver("w03", "x", defender="w01")):
        assert named_works(simulated_report(leaking=["w03"], waivers=(narrow,))) == ["w03"]


def test_an_open_rate_says_what_to_do_next():
    def advice(world):
        return referee_for(world).verdict(Case("artwork", artwork="w01")).advice

    assert advice(World(WORKS)) is None
    assert "more images: --arena-rounds" in advice(leaking_rounds(5))
    assert "Look at the pictures" in advice(leaking_rounds(3, ("w02", "w03", "w04")))


def test_evidence_marks_the_images_that_are_near_copies():
    referee = referee_for(World(WORKS, Plant(frozenset({"w01"}), duel_share=1, other_layout=True)))
    evidence = referee.verdict(Case("artwork", artwork="w01")).evidence
    copies = {call.image for call in referee.judge.called.values() if call.is_copy}
    assert {(one.near_copy, one.image in copies) for one in evidence} == {
        (True, True),
        (False, False),
    }


def test_a_waiver_never_excuses_missing_data():
    world = World(WORKS, missing=SCHEDULE.round("w03", "w02", 5).shot.__eq__)
    assert report_of(world, waivers=(Waiver("w03", "licensed"),)).verdict == "error"


@pytest.mark.parametrize(
    ("works", "settings", "needed"),
    [
        (make_works(3), {}, "at least 4 works by 2 artists"),
        (make_works(9, artists=1), {}, "at least 4 works by 2 artists"),
        (make_works(4), {"max_model_leak_rate": 0.01}, "set `rounds` to 13"),
        (WORKS, {"silent_images": 4}, "Raise `silent_images`"),
        (make_works(60), {"roster": 60, "rounds": 60}, "past the limits"),
    ],
)
def test_a_run_that_cannot_pass_is_refused(works, settings, needed):
    problem, *_ = referee_for(World(works), **settings).plan.obstacles()
    assert needed in problem


def test_the_smallest_run_that_is_accepted_does_pass():
    assert not referee_for(World(make_works(4)), rounds=1, silent_images=5).plan.obstacles()
    assert simulated_report(4, rounds=1, silent_images=5).verdict == "pass"


@pytest.mark.parametrize("early_stop", [False, True])
@pytest.mark.parametrize("roster", [4, 12])
def test_a_leak_is_found_in_the_motifs_that_no_duel_uses(early_stop, roster):
    works = make_works(12, 6, motifs=10)
    schedule = Schedule(works, Settings())
    later = product(schedule.works, range(6, 11))
    seeds = {schedule.round("w01", defender, number).shot.seed for defender, number in later}
    world = World(works, leaks=lambda _, seed: seed in seeds)
    report = report_of(world, early_stop=early_stop, roster=roster, must_test=("w01",))
    assert (report.verdict, named_works(report)) == ("fail", ["w01"])


def test_a_gate_is_refused_when_most_works_could_not_be_tested():
    works = [replace(one, motifs=()) if n >= 5 else one for n, one in enumerate(make_works(12))]

    def obstacles(**settings):
        schedule = Schedule(works, Settings(roster=4, **settings))
        return Plan(schedule, {"gram": scale_of("gram")}).obstacles()

    assert obstacles() == []
    (refusal,) = obstacles(gate=True)
    assert "7 of the 12 works that could fail have no motifs" in refusal


@pytest.mark.parametrize(("copies", "status"), [(0, "excused"), (13, "inconclusive"), (20, "fail")])
def test_near_copies_count_though_the_judge_has_no_witness(monkeypatch, copies, status):
    monkeypatch.setattr(Panel, "sees_originals", lambda *_: False)
    world = World(WORKS, Plant(unknown=frozenset({"w01"})))
    copied = {one.shot for one in SCHEDULE.silent_trial("w01")[:copies]}
    look, original = world._planter.look, (Layer(WORKS[1], None, WORKS[1]),)
    world._planter.look = lambda shot: Look(original, shot.seed) if shot in copied else look(shot)
    assert referee_for(world).verdict(Case("silent_trial", artwork="w01")).status == status
