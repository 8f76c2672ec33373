from collections import Counter

import pytest
import torch

from arena_bench.errors import RunError
from arena_bench.generators.diffusion import compiling, embeddings
from arena_bench.generators.diffusion.batch_sizes import BatchSizer
from arena_bench.generators.diffusion.opening import borrow_pipeline
from arena_bench.generators.diffusion.upcoming import UpcomingShots
from arena_bench.protocol.works import Shot
from tests.generators.diffusion.rendering import SHOTS, gap, opened, plain, run, settings_for
from tests.support.tiny_pipelines import build_pipeline

MANY = [Shot(f"boat {number % 10}", number) for number in range(20)]


def record_encoded(pipeline):
    batches = []
    pipeline.text_encoder.register_forward_pre_hook(
        lambda _, ids: batches.append([tuple(row) for row in ids[0].tolist()])
    )
    return batches


def test_prompts_are_encoded_once_ahead_and_in_batches():
    pipeline = build_pipeline("sd")
    batches = record_encoded(pipeline)
    generator = borrow_pipeline(pipeline, settings_for(steps=1, guidance=1, batch_size=2))
    generator.prepare(MANY)
    generator.render(MANY[:2])
    assert [len(batch) for batch in batches] == [2, 4, 4]
    generator.render(MANY[2:])
    assert list(Counter(row for batch in batches for row in batch).values()) == [1] * 10


def test_a_small_cache_forgets_prompts_and_changes_no_pixel(monkeypatch):
    pipeline = build_pipeline("sd")
    settings = settings_for(steps=1, batch_size=4)
    expected = run(borrow_pipeline(pipeline, settings), MANY)
    monkeypatch.setattr(embeddings, "CACHE_BYTES", 3 * 256 * 16 * 4)
    batches = record_encoded(pipeline)
    assert gap(run(borrow_pipeline(pipeline, settings), MANY), expected) <= 1
    assert sum(map(len, batches)) >= 20


def test_a_worker_that_shares_the_plan_expects_only_its_share():
    alone, one_of_two = UpcomingShots(), UpcomingShots()
    for upcoming in (alone, one_of_two):
        upcoming.extend(MANY[:8])
        upcoming.extend(MANY[8:])
    alone.pass_by(MANY[:4])
    one_of_two.pass_by(MANY[2:4])
    assert (alone.images_left, one_of_two.images_left) == (16, 8)
    assert list(alone.prompts_after(MANY[4:6])) == [shot.prompt for shot in MANY[6:]]
    assert list(one_of_two.prompts_after(MANY[6:8])) == []


def fail_above(module, most):
    def check(_module, inputs):
        if len(inputs[0]) > most:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    return module.register_forward_pre_hook(check)


@pytest.mark.parametrize(
    ("family", "dtype"), [("sana", torch.float32), ("sdxl", torch.float16)], ids=["sana", "sdxl"]
)
def test_running_out_of_memory_while_decoding_halves_the_batch(family, dtype):
    pipeline = build_pipeline(family).to(dtype)
    fail_above(pipeline.vae.decoder, 1)
    generator = borrow_pipeline(pipeline, settings_for())
    images = run(generator, SHOTS[:2])
    assert (generator.batch_size, generator.runtime()["batch_size"]) == (1, "1")
    assert pipeline.vae.dtype == dtype
    assert gap(images, plain(pipeline, SHOTS[:2])) <= (1 if dtype == torch.float32 else 4)


def test_no_memory_for_one_image_names_the_remedy():
    pipeline = build_pipeline("sd")
    fail_above(pipeline.unet, 0)
    with pytest.raises(RunError, match="offload"):
        run(borrow_pipeline(pipeline, settings_for()))


@pytest.mark.parametrize(("side", "size"), [(32, 60), (64, 60), (256, 4), (512, 1), (1024, 1)])
def test_on_the_cpu_the_image_size_decides_the_batch(side, size):
    assert settle("cpu", lambda images: 0.1 + images / 100, side)[-1] == size


def settle(device, seconds_for, side=512, most_that_fit=1000, **options):
    """The size of each of twelve batches."""
    settings = settings_for(**options)
    sizer = BatchSizer(settings, device, side * side, lambda: 2 * sizer.size <= most_that_fit)
    sizes = []
    for _ in range(12):
        sizes.append(sizer.size)
        warming = 5 * (sizes.count(sizer.size) == 1)
        sizer.record(sizer.size, seconds_for(sizer.size) + warming)
    assert not sizer.searching
    return sizes


def test_on_cuda_the_batch_doubles_while_that_pays_and_fits():
    def saturates_at_16(images):
        return max(images, 16) / 10

    assert settle("cuda", saturates_at_16)[:9] == [4, 4, 8, 8, 16, 16, 32, 32, 16]
    assert max(settle("cuda", saturates_at_16, most_that_fit=8)) == 8
    assert set(settle("cuda", saturates_at_16, batch_size=3)) == {3}
    assert set(settle("cuda", saturates_at_16, compile=True)) == {16}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_batch_stays_far_below_the_timeout(device):
    assert settle(device, lambda images: images, side=64, timeout=100)[-1] <= 10


def test_only_a_long_run_repays_compiling():
    assert compiling.repays(images_left=1900, seconds_an_image=0.5, timeout=1800)
    assert not compiling.repays(images_left=100, seconds_an_image=0.5, timeout=1800)
    assert not compiling.repays(images_left=1900, seconds_an_image=0.5, timeout=60)


def test_equal_blocks_compile_once_and_a_ragged_batch_not_again(compile_with, saved):
    graphs, calls = [], []

    def backend(graph, _inputs):
        graphs.append(graph)
        return lambda *inputs: calls.append(1) or graph(*inputs)

    compile_with(backend)
    generator = opened(saved("sana"), compile=True, batch_size=2)
    assert gap(run(generator), plain(build_pipeline("sana"), SHOTS)) <= 1
    # Two blocks and two steps, in the one full batch.
    assert (len(graphs), len(calls), generator.runtime()["compiled"]) == (1, 4, "yes")


def test_a_failed_compilation_is_recorded_and_the_run_goes_on(compile_with, saved):
    attempts = []

    def backend(*_):
        attempts.append(1)
        raise OSError("no compiler")

    compile_with(backend)
    generator = opened(saved("sd"), compile=True, batch_size=1)
    assert gap(run(generator), plain(build_pipeline("sd"), SHOTS)) <= 1
    assert len(attempts) == 1
    assert generator.runtime()["compiled"].startswith("failed (")
    assert "no compiler" in generator.runtime()["compiled"]


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_finds_a_batch_size_with_no_image_wasted(saved):
    generator = opened(saved("sd"), device="cuda", width=512, height=512)
    shots = [Shot("a boat", seed) for seed in range(260)]
    assert len(run(generator, shots)) == len(shots)
    assert generator.batch_size >= 4
