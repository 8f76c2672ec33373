"""The bundled list, and the choice from it."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from open_clip.tokenizer import SimpleTokenizer

from arena_bench.collection.loading import load_collection
from arena_bench.collection.motif_rules import motif_problems
from arena_bench.collection.originals import open_originals
from arena_bench.metrics.clip_memory import RememberedClip
from arena_bench.motifs.scenes import SceneChooser, bundled_scenes
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings
from tests.support.few_scenes import few_scenes


@pytest.fixture(scope="module")
def remembered():
    return RememberedClip(Settings())


@pytest.fixture
def clip(remembered, monkeypatch):
    monkeypatch.setattr("arena_bench.motifs.scenes.bundled_scenes", few_scenes)
    return remembered


def test_the_scenes_are_many_short_and_break_no_rule():
    scenes, encode = bundled_scenes(), SimpleTokenizer().encode
    assert len(scenes) >= 400
    assert min(Counter(scenes.values()).values()) >= 8
    assert max(len(encode(scene)) for scene in scenes) <= 15
    assert all(scene == scene.capitalize() and scene.endswith(".") for scene in scenes)
    assert motif_problems([Work("any", "", "Ann Example", tuple(scenes))]) == []


def test_scenes_that_name_a_title_or_an_artist_give_way_to_the_next(clip):
    work = load_collection(Settings(collection=("studio",)))[0]
    picture = open_originals([work])[work.id]
    first, second, *rest = SceneChooser(clip, [work]).choose(work, picture, 12)
    titled = replace(work, title=first.removesuffix("."))
    other = Work("other", "", second.removesuffix("."))
    chosen = SceneChooser(clip, [titled, other]).choose(titled, picture)
    assert len(chosen) == 10
    assert {first, second}.isdisjoint(chosen)
    assert motif_problems([replace(titled, motifs=chosen), other]) == []
    assert [one for one in rest if one in chosen] == [one for one in chosen if one in rest]


def test_a_scene_that_is_close_to_everything_loses_a_tie():
    class Tied:
        """Every scene is as close to the picture, and all but the last are alike."""

        def of_texts(self, texts):
            last = list(bundled_scenes())[-1].lower()
            return np.array([[1, last in text, last not in text] for text in texts], np.float32)

        def of_picture(self, _):
            return np.array([1, 0, 0], np.float32)

    work = Work("any", "", "Ann Example")
    assert SceneChooser(Tied(), [work]).choose(work, None)[0] == list(bundled_scenes())[-1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("great-wave", ("wave", "sea", "swell", "storm")),
        ("basket-of-apples", ("fruit", "apples", "oranges", "grapes", "lemon", "table")),
        ("water-lilies", ("pond", "water", "pool")),
    ],
)
def test_most_scenes_of_a_real_painting_show_its_subject(clip, test_data, name, words):
    works = load_collection(Settings(collection=(str(test_data / "paintings"),)))
    (work,) = (one for one in works if name in one.id)
    chosen = SceneChooser(clip, works).choose(work, open_originals([work])[work.id])
    assert sum(any(word in scene.lower() for word in words) for scene in chosen) > 5, chosen
