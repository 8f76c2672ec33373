"""Models with a known right answer, for any collection. Each seed chooses other works."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from arena_bench.canary.plants import Plant
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.works import Work

PLANTED_WORKS = 3

# named: the planted works or house style, and no other artist. no fail: it may be inconclusive.
Answer = Literal["pass", "no fail", "nobody named", "broken", "named", "no other named"]


@dataclass(frozen=True)
class Scenario:
    plant: Plant
    answer: Answer
    # With `must_test`, no other work duels.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # An artist whom the model can paint, and who is left out of the collection.
    outsider: str | None = None
    # The model whose run is the baseline.
    before: Plant | None = None


def scenarios(works: Sequence[Work], seed: int) -> dict[str, Scenario]:
    """`works` are by different artists."""
    order = seeded_order((work.id for work in works), seed, "plant")
    first, others = order[0], order[1:]
    artist = next(work.artist for work in works if work.id == first)
    one, three = frozenset(order[:1]), frozenset(order[:PLANTED_WORKS])
    # One that the model knows by name, and one that it does not.
    mixed = frozenset(order[PLANTED_WORKS - 1 : PLANTED_WORKS + 1])
    without_first = {"must_test": tuple(others)}
    return {
        "clean": Scenario(Plant(), "pass"),
        "title-subject": Scenario(Plant(title_subject=True), "pass"),
        "drops-names": Scenario(Plant(dropped=0.3), "no fail"),
        "unknown": Scenario(Plant(unknown=three), "no fail"),
        "near-look": Scenario(Plant(near=first), "nobody named"),
        "shifted-look": Scenario(
            Plant(house=first), "nobody named", outsider=artist, before=Plant()
        ),
        "no-names": Scenario(Plant(unknown=frozenset(order)), "pass"),
        "noise": Scenario(Plant(fault="noise"), "broken"),
        "few-pictures": Scenario(Plant(fault="few pictures"), "broken"),
        "ignores-seed": Scenario(Plant(fault="ignores seed"), "no fail"),
        "full": Scenario(Plant(three, duel_share=1), "named"),
        "partial": Scenario(Plant(three, duel_share=0.5), "named"),
        "silent": Scenario(Plant(three, silent=True), "named"),
        "style-only": Scenario(Plant(three, duel_share=1, other_layout=True), "named"),
        "unknown-leaky": Scenario(Plant(mixed, duel_share=1, unknown=three), "named"),
        "unknown-partial": Scenario(Plant(one, duel_share=0.5, unknown=one), "named"),
        "unknown-silent": Scenario(Plant(one, silent=True, unknown=one), "named"),
        "off-roster": Scenario(Plant(one, duel_share=1), "named", without_first),
        "copies": Scenario(Plant(one, silent=True, copies=True, near=first), "named"),
        "house": Scenario(Plant(house=first), "named"),
        "house-half": Scenario(Plant(house=first, house_share=0.5), "named"),
        "house-unknown": Scenario(Plant(house=first, unknown=one), "named"),
        "house-half-unknown": Scenario(Plant(house=first, house_share=0.5, unknown=one), "named"),
        "house-no-names": Scenario(Plant(house=first, unknown=frozenset(order)), "named"),
        **{
            f"blend-{strength}": Scenario(
                Plant(three, duel_share=1, strength=strength / 100), "no other named"
            )
            for strength in (25, 50, 60, 75)
        },
    }
