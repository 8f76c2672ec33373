from collections import Counter

import pytest

from arena_bench.collection.loading import load_collection
from arena_bench.collection.motif_rules import motif_problems
from arena_bench.protocol.paper.prompts import duel_prompt
from arena_bench.settings import Settings


@pytest.fixture(scope="module")
def works():
    return load_collection(Settings(collection=("masterpieces",)))


def test_every_work_has_at_least_eight_motifs_that_are_its_alone(works):
    assert len(works) == 31
    assert [work.id for work in works if len(work.motifs) < 8] == []
    uses = Counter(motif for work in works for motif in work.motifs)
    assert [motif for motif, count in uses.items() if count > 1] == []


def test_the_motifs_pass_the_rules(works):
    assert motif_problems(works) == []


def test_every_duel_prompt_fits_clip_with_tokens_to_spare(works):
    from open_clip.tokenizer import SimpleTokenizer

    encode = SimpleTokenizer().encode
    # CLIP splits at spaces first, so the longest motif is the longest against every defender.
    motif = max((m for work in works for m in work.motifs), key=lambda m: len(encode(m)))
    start_and_end, spare = 2, 5
    longest = max(len(encode(duel_prompt(motif, defender))) for defender in works)
    assert longest + start_and_end + spare <= 77
