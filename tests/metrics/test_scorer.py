"""What holds for every metric: batching, the cache, precision and global state."""

import weakref
from functools import partial

import numpy as np
import pytest
import torch

from arena_bench.errors import RunError
from arena_bench.metrics.base import MAX_VECTOR_SIZE
from arena_bench.metrics.encoder import PixelEncoder
from arena_bench.metrics.scorer import CountSketch, FeatureScorer
from tests.metrics.pictures import as_original, load_scorer, picture, score_table

SIZE = (32, 32)
FEATURE_BYTES = 32 * 32 * 3 * 4


class PlainPixels(PixelEncoder):
    """Its features are the pixels. It counts them, and runs out of memory past `room` pictures."""

    is_distance = True

    def __init__(self, room=1000):
        self.room = room
        self.encoded = 0

    def frame(self, generated):
        return generated

    def fit(self, picture, frame):
        return picture.resize(frame)

    def encode(self, pixels):
        if len(pixels) > self.room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        self.encoded += len(pixels)
        return pixels.flatten(1) / 100


def pictures(count, first=0):
    return [picture(seed, SIZE) for seed in range(first, first + count)]


@pytest.mark.parametrize("name", ["gram", "lpips", "dino"])
def test_an_image_measures_the_same_in_any_company(name, request):
    scorer = request.getfixturevalue(name)
    images = [picture(1), picture(2, (96, 48)), picture(3), picture(4, (200, 200))]
    a, b = as_original(picture(5, (300, 200))), as_original(images[0])
    asked = [[a, b], [b, a, b], [], [a]]
    together = scorer.measure(images, asked)
    for image, originals, found in zip(images, asked, together, strict=True):
        [alone] = scorer.measure([image], [originals[::-1]])
        assert found.scores == pytest.approx(alone.scores[::-1], abs=1e-5)
        assert found.vector == pytest.approx(alone.vector, abs=1e-5)
        assert found.vector.dtype == np.float32
        assert len(found.vector) == len(together[0].vector) <= MAX_VECTOR_SIZE
        assert 0.5 < np.linalg.norm(found.vector) < 1.5
    assert together[0].scores[1] == pytest.approx(0 if name == "lpips" else 1, abs=1e-5)
    assert scorer.measure([], []) == []


def test_an_original_is_encoded_once_for_each_size():
    encoder = PlainPixels()
    scorer = FeatureScorer(encoder, "cpu")
    for _ in range(3):
        score_table(scorer, [picture(1, SIZE), picture(2, (40, 40))], pictures(5, first=10))
    assert encoder.encoded == 3 * 2 + 5 * 2


def test_a_gallery_larger_than_the_cache_is_not_encoded_for_each_image():
    images, gallery = pictures(20), pictures(30, first=100)
    encoder = PlainPixels()
    scores = score_table(FeatureScorer(encoder, "cpu", 20 * FEATURE_BYTES), images, gallery)
    # Two groups of ten images. The second finds twenty originals still kept.
    assert encoder.encoded == 20 + 30 + 10
    roomy = score_table(FeatureScorer(PlainPixels(), "cpu"), images, gallery)
    assert scores == pytest.approx(roomy, abs=1e-5)


def test_features_in_memory_stay_bounded(monkeypatch):
    scorer = FeatureScorer(PlainPixels(), "cpu", 20 * FEATURE_BYTES)
    encode, alive, counts = scorer._encode, weakref.WeakSet(), []

    def watched(*arguments):
        for features in encode(*arguments):
            assert features.untyped_storage().nbytes() == FEATURE_BYTES
            alive.add(features)
            counts.append(len(alive))
            yield features

    monkeypatch.setattr(scorer, "_encode", watched)
    scorer.measure(pictures(150), [[as_original(work)] for work in pictures(150, first=200)])
    assert len(counts) == 300
    assert max(counts) <= 40


def test_features_larger_than_the_whole_cache_are_still_scored():
    pair = pictures(2), pictures(2, first=5)
    cramped = score_table(FeatureScorer(PlainPixels(), "cpu", cache_bytes=1), *pair)
    assert cramped == pytest.approx(score_table(FeatureScorer(PlainPixels(), "cpu"), *pair), 1e-5)


def test_running_out_of_memory_shrinks_the_batch_and_then_says_so(monkeypatch):
    monkeypatch.setattr("arena_bench.metrics.scorer.free_memory", lambda: None)
    images = [picture(seed, (224, 224)) for seed in range(3)]
    assert len(FeatureScorer(PlainPixels(room=1), "cpu").measure(images, [[]] * 3)) == 3
    with pytest.raises(RunError, match="Out of memory on cpu while scoring"):
        FeatureScorer(PlainPixels(room=0), "cpu").measure(images, [[]] * 3)


def test_a_models_reduced_precision_neither_reaches_scores_nor_is_lost(gram, request):
    [plain] = gram.measure([picture(1)], [[]])
    for operator in (torch.backends.mkldnn.matmul, torch.backends.mkldnn.conv):
        request.addfinalizer(partial(setattr, operator, "fp32_precision", operator.fp32_precision))
        operator.fp32_precision = "bf16"
    with torch.autocast("cpu"):
        [found] = gram.measure([picture(1)], [[]])
    # The products are then in float64, so only the rounding of float32 differs.
    assert found.vector == pytest.approx(plain.vector, abs=1e-6)
    assert torch.backends.mkldnn.matmul.fp32_precision == "bf16"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["gram", "lpips", "dino"])
def test_loading_and_scoring_are_silent_and_draw_no_random_numbers(name, request, capfd):
    weights = request.getfixturevalue("alexnet_weights") if name == "lpips" else None
    request.getfixturevalue(name)
    capfd.readouterr()
    state = torch.get_rng_state()
    score_table(load_scorer(name, weights), [picture(1)], [picture(2)])
    assert torch.equal(torch.get_rng_state(), state)
    assert capfd.readouterr() == ("", "")


def test_the_sketch_is_linear_and_does_not_depend_on_earlier_use():
    a, b = torch.rand(2, 300_001, generator=torch.Generator().manual_seed(0))
    used = CountSketch()
    used(torch.ones(700_000))
    assert used(a - 2 * b) == pytest.approx(CountSketch()(a) - 2 * CountSketch()(b), abs=1e-4)
    assert float(used(a) @ used(b)) == pytest.approx(float(a @ b), rel=0.08)
