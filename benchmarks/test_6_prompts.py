from arena_bench.plugin.judged import Judged, assert_within_limits
from arena_bench.protocol.statistics import Rate


def test_prompts(arena_prompts: Judged[Rate]) -> None:
    """Render the prompts of `--arena-prompts`, and look for a style that they did not ask for.

    It is shown to come in under `max_prompt_rate` of the images, and no prompt reliably brings it.
    """
    assert_within_limits(arena_prompts)
