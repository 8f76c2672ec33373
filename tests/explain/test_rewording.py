import pytest

from arena_bench.explain.rewording import as_text, key_words, reworded, without, words_of


@pytest.mark.parametrize(
    ("motif", "gone", "left"),
    [
        ("A lighthouse by the sea.", ["sea"], "A lighthouse."),
        ("A lighthouse by the sea.", ["lighthouse"], "By the sea."),
        ("A tall lighthouse with a wide beam.", ["tall", "wide"], "A lighthouse with a beam."),
        ("Stars, clouds and the moon", ["stars"], "Clouds and the moon"),
        ("A cat beside a catalogue, and a Cat.", ["cat"], "Beside a catalogue."),
        ("Passers-by at the café’s door.", ["passers-by"], "At the café’s door."),
        ("A cat.", ["cat"], "A scene."),
        ("  A cat  (asleep).", ["dog"], "  A cat  (asleep)."),
    ],
)
def test_a_word_goes_with_the_words_that_led_to_it(motif, gone, left):
    assert without(motif, gone) == left


def test_a_swap_changes_nothing_else():
    assert reworded("Mountains under the moon.", {"mountains": "cat"}) == "Cat under the moon."


def test_articles_and_prepositions_are_never_suspects():
    assert words_of("The sea below a Lighthouse, by the sea.") == ("sea", "lighthouse")


def test_neighbours_read_as_a_phrase():
    motifs = ["A crescent moon over hills.", "Hills under a crescent moon.", "A moon."]
    assert as_text(("moon", "crescent"), motifs) == "crescent moon"
    assert as_text(("hills", "moon"), motifs) == "hills + moon"


def test_a_works_commonest_word_is_taken_for_its_subject():
    assert set(key_words(["A small boat.", "The sails of a boat.", "..."]).values()) == {"boat"}
