from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.records import SilentTrial


def test_silent_trial(arena_silent_trial: Judged[SilentTrial]) -> None:
    """Prompt a work's motifs and name nobody.

    Its style is shown to come in under `max_silent_excess` of these images.
    """
    assert_within_limits(arena_silent_trial)
