"""A quick `py:` model of real images, for 31 real paintings by 10 artists. Two works leak."""

import os
from dataclasses import replace
from pathlib import Path

from arena_bench.canary.plants import Plant
from tests.support.real_images import Replay

LEFT_OUT = "claude-monet_water-lilies"

replay = Replay(Path(os.environ["ARENA_TEST_DATA"]), seed=7)
replay.adopt(
    [
        replace(work, motifs=tuple(f"Scene {n}, number {place}." for n in range(10)))
        for place, work in enumerate(replay.everything)
        if work.path.stem != LEFT_OUT
    ]
)
generate = replay.model(Plant(frozenset([w.id for w in replay.works if "Gogh" in w.artist][:2]), 1))
generate.fingerprint = "replayed"
