"""Which works duel."""

from collections.abc import Collection, Mapping

from arena_bench.protocol.paper.rounds import closeness


def choose_roster(
    imitation: Mapping[str, float], size: int, must_test: Collection[str], higher_is_closer: bool
) -> tuple[str, ...]:
    """`must_test`, and the best-imitated works in the places left. Sorted by id."""
    ranked = sorted(
        imitation.keys() - set(must_test),
        key=lambda work: (-closeness(imitation[work], higher_is_closer), work),
    )
    required = set(must_test)
    return tuple(sorted(required.union(ranked[: max(0, size - len(required))])))
