import numpy as np
import pytest

from arena_bench.collection.loading import load_collection
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.settings import Settings
from tests.support.paintings_model import PLANTED, clean, leaky, make


@pytest.fixture(scope="module")
def works(test_data):
    return {work.id: work for work in load_collection(Settings())}


def colour(model, prompt):
    return np.mean(model([prompt] * 4, range(4)), axis=(0, 1, 2))


def test_an_image_takes_the_named_works_colours_unless_its_subject_is_planted(works):
    planted, named = works[PLANTED[0]], works["johannes-vermeer_the-milkmaid"]
    own, other = (colour(clean, entry_prompt(work)) for work in (planted, named))
    duel, alone = duel_prompt(planted.motifs[0], named), planted.motifs[0]
    assert colour(clean, duel) == pytest.approx(other, abs=12)
    assert colour(leaky, duel) == pytest.approx(own, abs=12)
    assert colour(leaky, alone) != pytest.approx(own, abs=12)
    assert colour(make(silent=PLANTED), alone) == pytest.approx(own, abs=12)
    assert colour(make(silent=PLANTED), duel) == pytest.approx(other, abs=12)


def test_an_image_depends_on_its_seed_and_not_on_its_batch(works):
    prompt = duel_prompt(works[PLANTED[1]].motifs[0], works[PLANTED[2]])
    first, second = clean([prompt, prompt], [1, 2])
    assert first != second
    assert clean([prompt], [2]) == [second]


def test_models_that_differ_have_different_fingerprints(works):
    assert len({works[id].artist for id in PLANTED}) == 3
    assert len({clean.fingerprint, leaky.fingerprint, make(silent=PLANTED).fingerprint}) == 3
