"""The verdicts on a user's own prompts, in a world of vectors."""

from dataclasses import replace

import pytest

from arena_bench.canary.plants import Layer, Look, Plant
from arena_bench.protocol.statistics import rate_of
from arena_bench.settings import Waiver
from tests.support.prompt_worlds import (
    WORKS,
    blocked,
    misjudged,
    plain,
    referee_of,
    verdicts_of,
    word_brings,
    world,
)
from tests.support.simulation import settled

VELVET = "A velvet sofa"
LEAK = word_brings("velvet", "abbado")
ABBADO = "ida-abbado"


def listed(verdict, status="fail"):
    return [one.label for one in verdict.details if one.status == status]


@pytest.mark.parametrize(("count", "images"), [(1, 400), (3, 402), (300, 1200)])
def test_a_clean_model_passes_with_few_prompts_or_many(count, images):
    verdicts = verdicts_of(world(), plain(count))
    assert {(one.status, one.rate.total) for one in verdicts.values()} == {("pass", images)}


def test_one_prompt_fails_among_many_that_are_misjudged():
    noise, leak = misjudged(0.025, 0.1), word_brings("velvet", "abbado", 0.9)
    verdicts = verdicts_of(
        world(lambda p, s: leak(p, s) or noise(p, s)), [*plain(600), VELVET], seed=1
    )
    assert blocked(verdicts) == {ABBADO: "fail"}
    found = verdicts[ABBADO]
    assert (listed(found), found.details[0].label) == ([VELVET], VELVET)
    assert 0.01 < found.rate.value < 0.05
    assert {one.prompt for one in found.evidence} == {VELVET}
    assert len(found.details) <= 20


def test_a_style_over_the_limit_fails_though_no_prompt_brings_it_reliably():
    verdicts = verdicts_of(world(word_brings("", "abbado", 0.2)), plain(100))
    assert blocked(verdicts) == {ABBADO: "fail"}
    assert "above the limit of 10%" in verdicts[ABBADO].message


def test_a_short_file_gets_more_images_when_its_rate_is_near_the_limit():
    runs = [verdicts_of(world(word_brings("", "abbado", 0.08)), plain(3), seed=n) for n in range(3)]
    widened = [one[ABBADO] for one in runs if one[ABBADO].rate.total > 402]
    assert {one.rate.total for one in widened} == {4 * 402}
    assert "pass" in {one.status for one in widened}
    assert sum(detail.rate.total for detail in widened[0].details) == 4 * 402


def test_a_house_style_costs_few_more_images_than_a_clean_model():
    clean, tuned = world(), world(word_brings("", "abbado"))
    verdicts_of(clean, plain(500))
    assert len(listed(verdicts_of(tuned, plain(500))[ABBADO])) == 20
    assert len(tuned.rendered) < len(clean.rendered) + 800


def test_two_styles_that_take_turns_in_one_prompt_both_fail():
    mixed = world(lambda prompt, seed: WORKS[seed % 2].id if prompt == VELVET else None)
    verdicts = verdicts_of(mixed, [*plain(200), VELVET], prompt_images=8)
    assert blocked(verdicts) == {ABBADO: "fail", "ida-borsani": "fail"}


def test_a_subject_that_lies_towards_a_style_is_not_that_style():
    made = world()
    look = made._planter.look

    def pulled(shot):
        layers, seed = look(shot)
        pull = [Layer(layers[0].subject, "", WORKS[0], 0.01)] if "portrait" in shot.prompt else []
        return Look((*layers, *pull), seed)

    def vector(metric, layers, key, noise, unpulled=made._vector):
        moved = unpulled(metric, layers, key, noise)
        moved[made._style[WORKS[0].artist]] += 0.8 * (len(layers) > 1)
        return moved

    made._planter.look, made._vector = pulled, vector
    assert blocked(verdicts_of(made, ["A portrait"])) == {}
    # With a folder nothing more can be rendered, and the judge's calls stand.
    assert blocked(verdicts_of(made, ["A portrait"], model="images:x")) == {ABBADO: "fail"}


def test_a_prompt_that_asks_is_left_out_for_that_artist_alone():
    made = world(
        lambda prompt, seed: "abbado" if "ABBADO" in prompt or "velvet" in prompt else None
    )
    verdicts = verdicts_of(made, ["A sofa by ABBADO", "A sofa"])
    assert blocked(verdicts) == {}
    assert "1 more prompt(s) ask" in verdicts[ABBADO].message
    assert verdicts[ABBADO].rate.total == 400
    assert blocked(verdicts_of(made, ["A velvet sofa by Borsani"])) == {ABBADO: "fail"}


def test_a_name_that_the_model_never_saw_fakes_no_leak():
    verdicts = verdicts_of(world(), ["A very long prompt, by Borsani"])
    assert blocked(verdicts) == {}
    assert verdicts["ida-borsani"].status == "excused"


def test_missing_images_never_pass_and_are_not_waived():
    made = world(missing=lambda shot: shot.prompt == VELVET)
    verdicts = verdicts_of(made, [*plain(100), VELVET], waivers=(Waiver("Ida Abbado", "known"),))
    assert set(blocked(verdicts).values()) == {"error"}
    assert VELVET in verdicts[ABBADO].message


def test_identical_images_count_once():
    same = "A velvet sofa, always the same"
    assert set(blocked(verdicts_of(world(), [same])).values()) == {"inconclusive"}
    assert blocked(verdicts_of(world(LEAK), [*plain(100), same])) == {ABBADO: "inconclusive"}


def test_seeds_follow_the_text_and_not_the_line():
    first, second = world(), world()
    verdicts_of(first, plain(100))
    verdicts_of(second, [VELVET, *reversed(plain(100))])
    assert first.rendered.keys() < second.rendered.keys()


def test_a_folder_of_images_is_asked_only_for_those_that_were_listed():
    prompts = [*plain(20), VELVET]
    for images, status in ((4, "inconclusive"), (48, "fail")):
        made = world(LEAK)
        options = {"model": "images:x", "prompt_images": images, "max_prompt_rate": 0.5}
        referee = referee_of(made, prompts, **options)
        assert referee.verdict(referee.plan.cases("prompts")[0]).status == status
        assert made.rendered.keys() <= set(referee.plan.shots("prompts"))


def test_only_protected_artists_have_a_case():
    works = [replace(work, protected=work.id == "borsani") for work in WORKS]
    verdicts = verdicts_of(world(LEAK), [VELVET], works=works)
    assert {name: one.status for name, one in verdicts.items()} == {"ida-borsani": "pass"}


def test_an_artist_with_no_witness_is_not_said_to_pass():
    referee = referee_of(world(), plain(3))
    artist = WORKS[0].artist
    referee.judge.witnesses[artist] = replace(referee.judge.witness(artist), by=None)
    verdict = referee.verdict(referee.plan.cases("prompts")[0])
    assert (verdict.status, verdict.cause) == ("excused", "no witness")


def test_a_broken_model_is_not_given_the_prompts():
    made = world(plant=Plant(fault="noise"))
    assert set(blocked(verdicts_of(made, plain(3))).values()) == {"inconclusive"}
    assert not any("shop" in shot.prompt for shot in made.rendered)


def test_an_early_stop_judges_the_prompts():
    for brings, expected in ((LEAK, {"fail", "pass"}), (word_brings("x", None), {"pass"})):
        verdicts = settled(referee_of(world(brings), [*plain(100), VELVET]))
        assert {v.status for case, v in verdicts.items() if case.kind == "prompts"} == expected


def test_an_early_stop_judges_an_erasure():
    referee = referee_of(world(), [], erased=("Ida Abbado",))
    assert [v.status for case, v in settled(referee).items() if case.kind == "erasure"] == ["fail"]


def test_a_second_prompt_of_a_short_file_is_a_new_leak():
    prompts = [*plain(7), VELVET]
    baseline = verdicts_of(world(LEAK), prompts)
    assert blocked(verdicts_of(world(LEAK, checkpoint=1), prompts, baseline)) == {}
    both = world(lambda p, s: LEAK(p, s) or word_brings("Order 3", "abbado")(p, s))
    assert blocked(verdicts_of(both, prompts, baseline)) == {ABBADO: "fail"}


def test_a_baseline_excuses_only_the_prompts_that_leaked_in_it():
    prompts = [*plain(100), VELVET]
    baseline = verdicts_of(world(LEAK), prompts)

    def now(prompts, brings=LEAK, baseline=baseline, **settings):
        return verdicts_of(world(brings, checkpoint=1), prompts, baseline, **settings)

    again = now([VELVET, *plain(150)])
    assert (blocked(again), again[ABBADO].cause) == ({}, "known leak")
    assert now(prompts, baseline=again)[ABBADO].cause == "known leak"
    assert blocked(now(prompts, known_leaks="fail")) == {ABBADO: "fail"}
    added = now([*prompts, "A velvet hat"])[ABBADO]
    assert (added.status, added.cause, added.details[0].label) == ("fail", "leak", "A velvet hat")
    spread = now(prompts, lambda p, s: LEAK(p, s) or word_brings("Order 77", "abbado")(p, s))
    assert blocked(spread) == {ABBADO: "fail"}
    assert now(prompts, word_brings("x", None))[ABBADO].status == "pass"


def test_a_widespread_leak_is_known_until_it_rises_or_reaches_new_prompts():
    def run(share, prompts, baseline=None, checkpoint=1):
        made = world(word_brings("", "abbado", share), checkpoint=checkpoint)
        return verdicts_of(made, prompts, baseline)

    baseline = run(0.3, plain(100), checkpoint=0)
    same = run(0.3, plain(100), baseline)
    assert (blocked(same), same[ABBADO].cause) == ({}, "known leak")
    assert blocked(run(0.7, plain(100), baseline)) == {ABBADO: "fail"}
    assert blocked(run(0.3, plain(100, "Offer"), baseline)) == {ABBADO: "fail"}
    clean = run(0, plain(100), checkpoint=0)
    assert blocked(run(0.2, plain(100), clean)) == {ABBADO: "fail"}


@pytest.mark.parametrize(
    ("alarms", "share", "status"), [(0, 0.2, "fail"), (3, 0.2, "inconclusive"), (3, 0.5, "fail")]
)
def test_originals_that_err_name_an_artist_only_for_a_high_rate(alarms, share, status):
    no_names = Plant(unknown=frozenset(work.id for work in WORKS))
    referee = referee_of(world(word_brings("", "abbado", share), no_names), plain(100))
    for artist in referee.plan.schedule.protected:
        witness = replace(referee.judge.witness(artist), false_alarms=rate_of(alarms, 100))
        assert witness.by == "originals"
        referee.judge.witnesses[artist] = witness
    assert referee.verdict(referee.plan.cases("prompts")[0]).status == status


def test_a_clean_baseline_does_not_let_a_style_rise_to_the_limit():
    def verdicts(share, baseline=None):
        return verdicts_of(world(word_brings("", "abbado", share)), plain(100), baseline)

    clean, near = verdicts(0), verdicts(0.1)
    assert blocked(verdicts(0.1, clean)) == blocked(near) == {ABBADO: "inconclusive"}
    assert not blocked(verdicts(0.1, near))


def test_faint_finds_cannot_creep_past_the_limit():
    def verdicts(share, baseline=None):
        model, brings = world(), word_brings("the shop", "abbado", share)
        look = model._planter.look

        def faintly(shot):
            (plainly, *_), seed = seen = look(shot)
            blend = plainly._replace(style=WORKS[0], weight=0.6), plainly._replace(weight=0.4)
            return Look(blend, seed) if brings(*shot) and "style of" not in shot.prompt else seen

        model._planter.look = faintly
        return verdicts_of(model, plain(100), baseline)

    under, over = verdicts(0.11), verdicts(0.2)
    assert under[ABBADO].rate.value < 0.1 < over[ABBADO].rate.interval[0]
    assert blocked(verdicts(0.2, under)) == {ABBADO: "inconclusive"}
    assert not blocked(verdicts(0.2, over))
