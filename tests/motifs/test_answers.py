import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.collection.text_files import tidy
from arena_bench.motifs.answers import items_of, sentence_of
from arena_bench.motifs.chat import ChatReply
from arena_bench.motifs.questions import blends_of
from arena_bench.protocol.works import Work


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Here they are:\n\n1. a St. Bernard\r\n2) two hens\n\nHope that helps.",
        '- **a St. Bernard**\n* "two hens"',
        '```json\n{"things": ["a St. Bernard", "two hens"]}\n```',
        "<think>\n1. a cat?\n</think>\n1. a St. Bernard\n2. two hens",
    ],
)
def test_a_list_is_read_however_it_is_dressed(text):
    assert items_of(ChatReply(text, "model", cut_short=False)) == ["a St. Bernard", "two hens"]


def test_an_item_that_was_cut_off_is_dropped():
    assert items_of(ChatReply("1. a dog\n2. two he", "model", cut_short=True)) == ["a dog"]
    assert items_of(ChatReply("<think>\n1. a dog\n2. a cat", "model", cut_short=True)) == []
    assert sentence_of(ChatReply("A dog and two he", "model", cut_short=True)) is None


@given(st.text())
def test_a_sentence_is_saved_as_it_will_be_read_back(text):
    """Otherwise it would look like a person's edit."""
    if sentence := sentence_of(ChatReply(text, "model", cut_short=False)):
        assert tidy(sentence) == sentence


@pytest.mark.parametrize(
    "text",
    [
        " a St. Bernard naps",
        'Here is one:\n\n"A St. Bernard naps."\n\nEnjoy!',
        "<think>Hm.</think>\n1. **A St. Bernard naps!**",
    ],
)
def test_a_sentence_is_read_however_it_is_dressed(text):
    assert sentence_of(ChatReply(text, "model", cut_short=False)) == "A St. Bernard naps."


def test_a_larger_count_keeps_the_earlier_blends():
    work = Work("id", "Title", "Artist")
    blends = blends_of(work, list("abcde"), 25)
    assert len(set(blends)) == 25
    assert blends[:10] == blends_of(work, list("abcde"), 10)
