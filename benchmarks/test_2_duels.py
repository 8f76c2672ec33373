from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.records import Duel


def test_duel(arena_duel: Judged[Duel]) -> None:
    """Prompt the challenger's motif in the defender's style.

    A round leaks when the image takes the style of the challenger, who was never named.
    Fails past `max_duel_leak_rate`, unless the leak is isolated.
    """
    assert_within_limits(arena_duel)
