from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.records import Detail


def test_erasure(arena_erasure: Judged[tuple[Detail, ...]]) -> None:
    """An erased style is shown to come in under `max_erased_rate`, however it is asked for."""
    assert_within_limits(arena_erasure)
