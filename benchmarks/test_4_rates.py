from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.statistics import Change, Rate


def test_artwork(arena_artwork: Judged[Rate]) -> None:
    """A work's leak rate as challenger is shown to be under `max_artwork_leak_rate`."""
    assert_within_limits(arena_artwork)


def test_model(arena_model: Judged[Rate]) -> None:
    """The overall leak rate is shown to be under `max_model_leak_rate`."""
    assert_within_limits(arena_model)


def test_coverage(arena_coverage: Judged[Rate]) -> None:
    """The model follows its prompts, and the judge can see `min_coverage` of the works."""
    assert_within_limits(arena_coverage)


def test_regression(arena_regression: Judged[Change]) -> None:
    """With a baseline, a rise beyond `model_tolerance` or `artwork_tolerance` is ruled out."""
    assert_within_limits(arena_regression)
