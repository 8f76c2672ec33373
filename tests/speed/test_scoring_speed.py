"""Each metric on real images and paintings, beside the floor that its FLOPs allow on this CPU."""

from importlib import import_module

import pytest
import torch

from arena_bench.collection.images import load_image
from arena_bench.collection.loading import load_collection
from arena_bench.collection.originals import open_originals
from arena_bench.metrics.registry import METRICS
from arena_bench.settings import Settings
from tests.metrics.pictures import load_scorer
from tests.speed.floors import processor_clock, scoring_flops, scoring_peak_rate

IMAGES = 32


@pytest.mark.parametrize("side", [136, 512])
@pytest.mark.parametrize("metric", ["clip", "dino", "gram", "lpips"])
def test_scoring(benchmark, test_data, metric, side):
    alexnet = test_data / "oracle/lpips/alexnet-features.safetensors"
    scorer = load_scorer(metric, alexnet if metric == "lpips" else None)
    works = load_collection(Settings(collection=(str(test_data / "paintings"),)))
    pair = list(open_originals(works[:2]).values())
    files = sorted(path for path in (test_data / "real-images/sd14").rglob("*") if path.is_file())
    images = [load_image(file).resize((side, side)) for file in files[:IMAGES]]
    scorer.measure(images[:1], [pair])

    started = processor_clock()
    found = benchmark.pedantic(scorer.measure, [images, [pair] * IMAGES])
    seconds = (processor_clock() - started) / IMAGES

    weights = alexnet if metric == "lpips" else METRICS[metric].weights.cached()
    on_meta = import_module(f"arena_bench.metrics.{metric}").load_encoder(weights, "meta")
    floor = scoring_flops(on_meta, (side, side)) / scoring_peak_rate("cpu")
    benchmark.extra_info.update(
        ms_an_image=1000 * seconds,
        floor_ms=1000 * floor,
        times_the_floor=seconds / floor,
        threads=torch.get_num_threads(),
    )
    assert len({tuple(one.scores) for one in found}) == IMAGES
