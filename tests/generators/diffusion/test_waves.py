"""An early stop announces its images a wave at a time, and tuning must carry on across them."""

import itertools
from contextlib import closing
from types import SimpleNamespace

import pytest

from arena_bench.generators.diffusion import renderer
from arena_bench.generators.diffusion.batch_sizes import BatchSizer
from arena_bench.generators.diffusion.opening import borrow_pipeline
from arena_bench.protocol.works import Shot
from tests.generators.diffusion.rendering import gap, run, settings_for
from tests.support.chat_pipelines import qwen
from tests.support.tiny_pipelines import build_pipeline

SMALL = {"steps": 1, "width": 32, "height": 32}


def in_waves(generator, sizes, prompt="boat {}".format):
    """Yields each batch's images, as the engine would ask for them."""
    numbers = itertools.count()
    with closing(generator):
        for wave, size in enumerate(sizes):
            shots = [Shot(prompt(n, wave), n) for n in itertools.islice(numbers, size)]
            generator.prepare(shots)
            while batch := shots[: generator.batch_size]:
                del shots[: len(batch)]
                yield generator.render(batch)


@pytest.fixture
def like_a_gpu(monkeypatch):
    """A pipeline that is searched as on CUDA, by a clock on which batches pay up to 16 images."""
    pipeline, clock = build_pipeline("sd"), SimpleNamespace(now=0.0)
    clock.perf_counter = lambda: clock.now

    def costs(seconds_for):
        return lambda _, inputs: setattr(clock, "now", clock.now + seconds_for(len(inputs[0])))

    pipeline.unet.register_forward_pre_hook(costs(lambda images: max(images, 16) / 10))
    pipeline.text_encoder.register_forward_pre_hook(costs(lambda prompts: prompts / 10))
    monkeypatch.setattr(renderer, "time", clock)
    monkeypatch.setattr(
        renderer,
        "BatchSizer",
        lambda settings, *_: BatchSizer(settings, "cuda", 512 * 512, lambda: True),
    )
    return pipeline


def test_one_search_runs_through_the_waves_and_their_prompts_do_not_mislead_it(like_a_gpu):
    generator = borrow_pipeline(like_a_gpu, settings_for(guidance=1, **SMALL))
    # The second wave opens with the batch that is timed for size 8.
    sizes = [len(batch) for batch in in_waves(generator, [16, 104, 8, 35])]
    assert sizes == [4, 4, 8, 8, 16, 16, 32, 32, 8, 16, 16, 3]


def test_a_wave_costs_one_visit_to_the_text_encoder():
    pipeline, calls = build_pipeline("sd"), []
    for name in ("text_encoder", "unet"):
        getattr(pipeline, name).register_forward_pre_hook(
            lambda _, inputs, name=name: calls.append((name, len(inputs[0])))
        )
    waves = [18, 2, 4, 8]
    list(
        in_waves(borrow_pipeline(pipeline, settings_for(guidance=1, batch_size=2, **SMALL)), waves)
    )
    visits = itertools.groupby(calls, lambda call: call[0])
    assert [sum(n for _, n in own) for name, own in visits if name == "text_encoder"] == waves


@pytest.mark.parametrize(
    "build", [lambda: build_pipeline("sana"), qwen], ids=["padded prompts", "prompts of any length"]
)
def test_later_waves_compile_nothing(compile_with, build):
    graphs = []
    compile_with(lambda graph, _: graphs.append(graph) or graph)
    pipeline, counts = build(), []

    def prompt(number, wave):
        return "a boat " * (1 + 5 * wave) + str(number)

    generator = borrow_pipeline(pipeline, settings_for(compile=True, batch_size=2, **SMALL))
    for images in in_waves(generator, [2, 2, 1, 3, 2], prompt):  # noqa: B007
        counts.append(len(graphs))
    assert generator.runtime()["compiled"] == "yes"
    # The second length is what shows torch that the length varies.
    assert counts[1] == counts[-1]
    eager = borrow_pipeline(pipeline, settings_for(batch_size=2, **SMALL))
    assert gap(images, run(eager, [Shot(prompt(n, 4), n) for n in (8, 9)])) <= 1
