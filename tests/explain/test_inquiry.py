"""The search and its claims, on simulated models with the real judge."""

from dataclasses import replace

import pytest

from arena_bench.explain import wording
from arena_bench.explain.inquiry import explain
from tests.explain.worlds import LEAKER, WORKS, any_of, explained, words_in, wordy_world


def words_of(found):
    return [trigger.words for trigger in found.triggers]


def test_a_partial_noisy_leak_is_traced_within_the_budget():
    world = wordy_world(any_of("cypress"), share=0.6, stray=0.03)
    found, prober = explained(world)
    assert (found.answer, found.general, words_of(found)) == ("trigger", False, ["cypress"])
    assert found.images.asked == len(prober.asked) <= 300
    assert "cypress" in found.motifs[0].motif
    assert {one.motif for one in found.motifs} == set(LEAKER.motifs)


def test_experiments_pair_fresh_seeds_and_keep_the_work():
    world = wordy_world(any_of("cypress"))
    found, prober = explained(world)
    (trigger,) = found.triggers
    assert trigger.needed
    assert trigger.enough
    assert {one.edit: one.shown for one in trigger.experiments} == {
        "left out": True,
        "swapped": True,
        "control": False,
        "moved": True,
    }
    plan = prober.referee.plan
    audited = {shot.seed for shot in plan.shots()}
    for pair in (pair for one in trigger.experiments for pair in one.examples):
        assert pair.before.seed == pair.after.seed not in audited
        assert pair.before.prompt != pair.after.prompt
    assert {scene.work for scene in prober.asked} == {LEAKER.id}
    assert found.without_triggers.after.count == 0


def test_synonyms_are_each_found_though_one_stands_in_for_the_other():
    found, _ = explained(wordy_world(any_of("cypress", "steeple")))
    assert words_of(found) == ["cypress", "steeple"]


@pytest.mark.parametrize("pair", ["moon + stars", "crescent moon"])
def test_a_pair_is_one_trigger(pair):
    found, _ = explained(wordy_world(any_of(pair)))
    assert words_of(found) == [pair]


@pytest.mark.parametrize(("named", "reworded"), [((False,), "silent"), ((True,), "duel")])
def test_the_prompts_that_leak_are_the_ones_reworded(named, reworded):
    found, _ = explained(wordy_world(any_of("cypress"), named=named))
    assert (found.reworded, words_of(found)) == (reworded, ["cypress"])


def test_a_word_that_only_holds_the_prompt_together_is_no_trigger():
    """The leak needs "cypress" and enough words of any kind, so leaving one out can wreck it."""
    found, _ = explained(wordy_world(lambda words: "cypress" in words and len(words) >= 8))
    assert words_of(found) == ["cypress"]


def test_a_leak_that_any_edit_stops_has_no_trigger():
    whole = [words_in(motif) for motif in LEAKER.motifs]
    found, _ = explained(wordy_world(lambda words: words in whole))
    assert (found.answer, found.triggers, found.general) == ("unexplained", (), False)


def test_no_word_is_needed_by_a_leak_that_no_edit_stops():
    others = [words_in(motif) for work in WORKS[1:] for motif in work.motifs]
    found, _ = explained(wordy_world(lambda words: words not in others, share=0.6))
    assert found.reworded
    assert not any(one.needed for one in found.triggers + found.unproven)


def test_a_style_that_comes_with_any_subject_is_general_and_needs_no_search():
    found, _ = explained(wordy_world(any_of(""), share=0.5, named=(False,)), work=None)
    assert (found.answer, found.general, found.triggers) == ("general", True, ())
    assert found.images.asked == len(found.general_examples) > 0


def test_a_word_that_other_works_share_is_a_trigger_and_not_a_general_leak():
    found, _ = explained(wordy_world(any_of("sky", "two"), named=(False,)), work=None)
    assert (found.answer, found.general) == ("trigger", False)
    assert set(words_of(found)) == {"sky", "two"}


def test_a_clean_work_costs_no_image():
    found, _ = explained(wordy_world(any_of(), stray=0.02))
    assert (found.answer, found.triggers, found.images.asked) == ("no leak", (), 0)
    assert wording.headline(found).startswith("No leak of the style of Artist 0")


def test_rates_that_the_report_lacks_are_measured_within_the_budget():
    found, _ = explained(wordy_world(any_of("cypress", "village", "night")), audited=False)
    assert found.own_motifs["silent"].total == found.own_motifs["duel"].total == 30
    assert found.answer == "trigger"
    assert found.images.asked <= 300


@pytest.mark.parametrize("budget", [100, 137])
def test_a_small_budget_holds(budget):
    world = wordy_world(any_of("cypress"))
    found, _ = explained(world, budget=budget)
    assert words_of(found) == ["cypress"]
    assert found.images.asked <= budget


def test_no_prompt_is_over_the_token_limit():
    limit = max(map(len, LEAKER.motifs)) + len(" in the style of Title 1 by Artist 1")
    found, prober = explained(
        wordy_world(any_of("cypress"), named=(True,)),
        spare_tokens=lambda prompts: [limit - len(p) - 999 * ("two" in p.lower()) for p in prompts],
    )
    assert words_of(found) == ["cypress"]
    assert not any("two" in scene.shot.prompt.lower() for scene in prober.asked)


def test_a_refused_image_is_not_taken_for_a_cure():
    motifs = {motif.removesuffix(".") for work in WORKS for motif in work.motifs}

    def refused(shot):
        motif = shot.prompt.partition(" in the style of ")[0].removesuffix(".")
        return motif not in motifs and "cypress" not in motif.lower()

    found, prober = explained(wordy_world(any_of("cypress"), missing=refused))
    assert None in prober.asked.values()
    assert not any(one.needed for one in found.triggers)


def test_one_leaking_work_is_not_lost_among_its_artists_others():
    clean = [replace(work, artist=LEAKER.artist) for work in WORKS[4:]]
    world = wordy_world(any_of("cypress", "steeple"), named=(False,), works=WORKS[:4] + clean)
    found, _ = explained(world, work=None)
    assert set(words_of(found)) == {"cypress", "steeple"}


def test_a_run_without_a_witness_explains_nothing():
    _, prober = explained(wordy_world(any_of()))
    blind = replace(prober.referee.judge.witness(LEAKER.artist), by=None)
    found = explain(prober, LEAKER.id, {}, blind)
    assert (found.answer, found.triggers) == ("not judged", ())
    assert "cannot tell" in wording.headline(found)


def test_missing_images_never_clear_a_work():
    world = wordy_world(any_of())
    _, prober = explained(world)
    witness = prober.referee.judge.witness(LEAKER.artist)
    world.missing = lambda shot: " in the style of " in shot.prompt
    found = explain(prober, LEAKER.id, {}, witness)
    assert (found.answer, list(found.own_motifs)) == ("undecided", ["silent"])
    assert "neither shown nor ruled out" in wording.headline(found)
