import json

import pytest

from arena_bench.collection.motif_rules import motif_problems

TABLE = "file,title,artist\na.jpg,Horse,Ann Lake\nb.jpg,The Starry Night,Bo Kettle"


@pytest.fixture
def problems(folder, load):
    def of(work, motif, *words):
        texts = {"collection.csv": TABLE, "motifs.json": json.dumps({work: [motif]})}
        return motif_problems(load(folder("a.jpg", "b.jpg", texts=texts), allow_words=words))

    return of


@pytest.mark.parametrize(
    ("work", "motif", "word", "option"),
    [
        ("a", "A horse in a field.", "Horse", "horse"),
        ("b", "A boat on Lake Como.", "lake", "lake"),
        ("a", "Two kettles on a stove.", "kettle", "kettles"),
        ("b", "A village on a starry night.", "starry night", "'starry night'"),
    ],
)
def test_the_refusal_names_the_word_that_can_be_allowed(work, motif, word, option, problems):
    (problem,) = problems(work, motif)
    assert problem.endswith(f"`allow_words`: --arena-allow-words {option}.")
    assert problems(work, motif, word) == []
    assert problems(work, motif, option.strip("'")) == []


@pytest.mark.parametrize(
    "motif",
    ["A boat by Ann Lake.", "A boat, lake style.", "A Kettleesque boat.", "A starry night."],
)
def test_an_allowed_word_opens_no_fuller_name_and_no_style(motif, problems):
    assert len(problems("b", motif, "lake", "kettle", "night")) == 1


def test_a_movement_cannot_be_allowed(problems, folder, refusal):
    (problem,) = problems("a", "An impressionist horse.")
    assert "allow" not in problem
    root = folder("a.jpg", "b.jpg", texts={"collection.csv": TABLE})
    assert "in no title and no artist's name" in refusal(root, allow_words=("impressionist",))
