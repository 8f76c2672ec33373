"""What the model is asked: first a work's elements, then scenes that blend them."""

from collections.abc import Sequence
from itertools import combinations, cycle, islice

from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.turns import in_turn
from arena_bench.protocol.works import Work

FEWEST_ELEMENTS = 3
MOST_ELEMENTS = 8
_MOST_REJECTIONS_SHOWN = 8
_NEUTRAL = (
    "Say only what is there. Leave out colours, technique, medium, art movements, "
    "and the names of artists and artworks."
)


def elements_question(work: Work, text_only: bool, rejected: Sequence[str]) -> str:
    """A vision model is told neither title nor artist, so that it describes what it sees."""
    source = "this picture"
    unknown = ""
    if text_only:
        source = f'the artwork "{work.title}" by {work.artist}'
        unknown = " Do not repeat its title. If you do not know the artwork, answer UNKNOWN."
    return _question(
        f"List 5 to {MOST_ELEMENTS} particular things that can be seen in {source}, "
        f"the most prominent first. {_NEUTRAL}{unknown}",
        rejected,
        "Answer in English with a numbered list: one phrase of 2 to 8 words on each line.",
    )


def scene_question(blend: Sequence[str], most_words: int, rejected: Sequence[str]) -> str:
    """The model sees the elements alone, so it has no style to describe.

    One scene a question: small models cannot keep a list of them in step.
    """
    return _question(
        f"Describe a scene that contains: {'; '.join(blend)}.\n{_NEUTRAL}",
        rejected,
        f"Answer with one plain English sentence of at most {most_words} words, and nothing else.",
    )


def blends_of(work: Work, elements: Sequence[str], count: int) -> list[tuple[str, ...]]:
    """Single elements, pairs and triples in turn. A larger count only adds to the end."""
    by_size = []
    for size in (1, 2, 3):
        blends = {"\n".join(blend): blend for blend in combinations(elements, size)}
        # Singles keep the model's order, so that the most prominent things are not missed.
        order = blends if size == 1 else seeded_order(blends, "blends", work.id)
        by_size.append([blends[name] for name in order])
    return list(islice(cycle(in_turn(by_size)), count))


def _question(task: str, rejected: Sequence[str], form: str) -> str:
    if not rejected:
        return f"{task}\n\n{form}"
    reasons = "\n".join(f"- {reason}" for reason in rejected[:_MOST_REJECTIONS_SHOWN])
    return f"{task}\n\nAvoid these faults of an earlier answer:\n{reasons}\n\n{form}"
