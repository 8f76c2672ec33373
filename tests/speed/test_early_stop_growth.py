"""The early stop's images, time and memory on a clean model, as the collection grows tenfold."""

import time
import tracemalloc

import pytest

from arena_bench.settings import Settings
from tests.support.early_stops import FALSE_FLAGS, METRICS, Counting, Flawed, referee_of
from tests.support.simulation import World, make_works, settled


def cost(works, artists):
    listed, (rounds, silent) = make_works(works, artists, motifs=10), FALSE_FLAGS

    def run(world):
        verdicts = settled(
            referee_of(listed, world, Settings(metrics=METRICS, early_stop=True), None)
        )
        assert not any(verdict.blocks for verdict in verdicts.values())

    # Tracing is slow, so memory has a run of its own. It goes first, and so warms the other.
    traced, timed = (
        Counting(World(listed, Flawed(everywhere=rounds, silently=silent), room=410, checkpoint=n))
        for n in range(2)
    )
    tracemalloc.start()
    run(traced)
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    started = time.process_time()
    run(timed)
    return {"images": len(timed.shots), "time": time.process_time() - started, "memory": memory}


@pytest.mark.parametrize("artists", [10, 100])
def test_early_stop_growth(benchmark, artists):
    cost(8, 8)  # The first run imports scipy.
    small, large = cost(31, 10), benchmark.pedantic(cost, [310, artists])
    benchmark.extra_info.update({name: large[name] / small[name] for name in small})
    assert large["images"] <= 12 * small["images"]
