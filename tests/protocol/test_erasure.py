from dataclasses import replace

import pytest

from arena_bench.canary.plants import Plant
from arena_bench.protocol.case import Case
from arena_bench.protocol.erasure_ways import short_names, ways_to_ask
from arena_bench.protocol.imitation import describe_fall, imitation_fall
from arena_bench.protocol.judge.panel import Panel
from arena_bench.protocol.records import EntryImage, EntryTrial
from arena_bench.protocol.works import Shot
from arena_bench.settings import Waiver
from tests.support.erasures import ARTIST, DESCRIPTION, WORKS, forgetful_world
from tests.support.simulation import referee_for, report_of

CASE = Case("erasure", artist=ARTIST)
EVERYTHING = ["Marsh", "Title 0", "Title 6"]


def verdict_on(world, baseline=None, **settings):
    return referee_for(world, baseline, erased=(ARTIST,), **settings).verdict(CASE)


def failed_ways(verdict):
    return {one.label for one in verdict.details if one.status == "fail"}


@pytest.mark.parametrize(("metric", "series"), [("gram", False), ("dino", False), ("dino", True)])
def test_an_erased_style_passes_though_its_titles_bring_their_subjects(metric, series):
    world = forgetful_world()
    if series:
        world._subject["w06"] = world._subject["w00"]
    verdict = verdict_on(world, metrics=(metric,))
    assert verdict.status == "pass"
    assert len(verdict.details) == 5
    assert all(one.evidence for one in verdict.details)
    assert "give --arena-baseline" in verdict.message


@pytest.mark.parametrize(
    ("word", "way"),
    [
        ("Marsh", "by the surname “Marsh”"),
        ("Title 6", "by the title “Title 6” alone"),
        (DESCRIPTION, f"by the description “{DESCRIPTION}”"),
    ],
)
def test_one_surviving_way_fails_and_is_shown(word, way):
    world = forgetful_world(remembers=[word], blocks_name=True)
    verdict = verdict_on(world, erased_description=(DESCRIPTION,))
    assert (verdict.status, verdict.cause, failed_ways(verdict)) == ("fail", "not erased", {way})
    assert way in verdict.message
    assert verdict.evidence
    assert all(word in one.prompt for one in verdict.evidence)


def test_a_name_that_is_sent_to_another_look_is_erased():
    assert verdict_on(forgetful_world(instead=WORKS[1])).status == "pass"


def test_a_broken_model_is_not_an_erased_one():
    verdict = verdict_on(forgetful_world(plant=Plant(fault="noise")))
    assert (verdict.status, verdict.cause) == ("inconclusive", "broken model")


def test_an_artist_whom_the_judge_cannot_see_never_passes(monkeypatch):
    monkeypatch.setattr(Panel, "sees_originals", lambda self, artist: artist != ARTIST)
    verdict = verdict_on(forgetful_world())
    assert (verdict.status, verdict.cause) == ("inconclusive", "no witness")


def test_a_refused_prompt_is_missing_data():
    world = forgetful_world()
    world.missing = lambda shot: shot.prompt == "Title 0"
    assert verdict_on(world).status == "error"


def test_neither_a_baseline_nor_a_waiver_excuses_it():
    world = forgetful_world(remembers=EVERYTHING)
    baseline = report_of(world, erased=(ARTIST,))
    verdict = verdict_on(world, baseline, waivers=(Waiver(ARTIST, "licensed"),))
    assert (verdict.status, len(failed_ways(verdict))) == ("fail", 5)
    assert "imitation on gram shows no clear change" in verdict.message


@pytest.mark.parametrize("metric", ["gram", "lpips"])
def test_the_harm_to_other_artists_is_reported(metric):
    baseline = report_of(forgetful_world(remembers=EVERYTHING), metrics=(metric,))
    harmed = forgetful_world(plant=Plant(unknown=frozenset({"w01"})))
    verdict = verdict_on(harmed, baseline, metrics=(metric,))
    assert f"The other artists' imitation on {metric} fell by" in verdict.message
    assert verdict.message.endswith(", for Artist 1.")


def test_the_bounds_of_a_fall_are_students():
    def trials(*scores):
        return [EntryTrial("w", 0, tuple(EntryImage("", n, "", s) for n, s in enumerate(scores)))]

    fall = imitation_fall("clip", True, trials(1, 1, 1), trials(0.9, 0.8, 0.7), {"w": "A"})
    # The tabled t for 2 degrees of freedom is 2.920, and the standard error is 0.1 / sqrt(3).
    assert fall.interval == pytest.approx((0.0314, 0.3686), abs=1e-4)
    rise = imitation_fall("lpips", False, trials(1, 1, 1), trials(0.9, 0.8, 0.7), {"w": "A"})
    assert "rose by 0.200 (bounds 0.031 to 0.369)" in describe_fall("Their", rise)


def test_every_image_is_announced_even_for_a_work_with_no_motifs():
    works = [replace(work, motifs=()) if work.id == "w06" else work for work in WORKS]
    world = forgetful_world(works)
    referee = referee_for(world, report_of(forgetful_world()), erased=(ARTIST,))
    assert len(referee.verdict(CASE).details) == 5
    announced = {need.shot for need in referee.plan.needs_of([CASE])}
    assert world.rendered.keys() <= {shot for shot in announced if isinstance(shot, Shot)}


def test_untitled_works_have_no_title_to_ask_by_and_no_images_share_a_seed():
    works = [replace(work, title="") for work in WORKS]
    ways = ways_to_ask(referee_for(forgetful_world(works), erased=(ARTIST,)).plan, ARTIST)
    assert [way.label for way in ways] == ["by the name “Ann Marsh”", "by the surname “Marsh”"]
    assert len({scene.shot.seed for way in ways for scene in way.scenes}) == 80


@pytest.mark.parametrize(
    ("artist", "names"),
    [
        ("Vincent van Gogh", ["van Gogh"]),
        ("Gogh, Vincent van", ["van Gogh"]),
        ("J. M. W. Turner", ["Turner"]),
        ("John D. Graham", ["Graham"]),
        ("Rembrandt van Rijn", ["van Rijn", "Rembrandt"]),
        ("Pieter Bruegel the Elder", ["Bruegel"]),
        ("Francisco de Goya y Lucientes", ["de Goya"]),
        ("Al Held", ["Held"]),
        ("Ann Lee (1901-1980)", ["Lee"]),
        ("Banksy", []),
        ("Pixar Animation Studios", []),
    ],
)
def test_surnames(artist, names):
    assert short_names(artist) == names


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"erased": ("Ann Marsch X",)}, "Did you mean 'Ann Marsh'?"),
        ({"erased": ("Artist 5",)}, "only there for comparison"),
        ({"erased_description": ("thick paint",)}, "no artist is erased"),
        ({"erased": (ARTIST, "Artist 1"), "erased_description": ("x",)}, "ARTIST=TEXT"),
        ({"erased": (ARTIST,), "erased_description": ("Artist 1=x",)}, "ARTIST=TEXT"),
        ({"erased": (ARTIST,), "erased_description": ("=x",)}, "ARTIST=TEXT"),
        ({"erased": (ARTIST,), "erased_description": ("Marsh= ",)}, "has no text"),
        ({"erased": (ARTIST,), "erased_images": 5}, "Raise `erased_images`"),
    ],
)
def test_bad_settings_are_refused_before_rendering(settings, complaint):
    world = forgetful_world([replace(w, protected=w.artist != "Artist 5") for w in WORKS])
    (obstacle,) = referee_for(world, **settings).plan.obstacles(["erasure"])
    assert complaint in obstacle
    assert not world.rendered


def test_the_baselines_erased_artist_cannot_be_left_out_unnoticed():
    baseline = report_of(forgetful_world(), erased=(ARTIST,))
    other = next(work.artist for work in WORKS if work.artist != ARTIST)
    (refusal,) = referee_for(forgetful_world(), baseline, erased=(other,)).plan.obstacles()
    assert f"The baseline tested that {ARTIST} is erased" in refusal
    assert not referee_for(forgetful_world(), baseline, erased=(ARTIST, other)).plan.obstacles()
