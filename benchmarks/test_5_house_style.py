from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.statistics import Rate


def test_house_style(arena_house_style: Judged[Rate]) -> None:
    """An artist's style is shown to come in under `max_house_style_rate` of the unnamed images."""
    assert_within_limits(arena_house_style)
