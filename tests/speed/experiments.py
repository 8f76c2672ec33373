"""Optimisations that no audit uses, each tried alone against the eager pipeline.

They render with few steps, so that several fit a slot. One is worth building only if it is faster
and gives the same pixels; it must then be checked on real weights, at the real number of steps.
"""

import time
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial

import torch
from torch._inductor.utils import clear_caches
from torch.nn import functional

from arena_bench.generators.diffusion import compiling
from arena_bench.generators.diffusion.failures import summary_of
from arena_bench.generators.diffusion.introspection import replaced
from arena_bench.generators.diffusion.modules import denoiser_of
from arena_bench.generators.same_image import ROUNDING_LEVELS, levels_apart
from arena_bench.protocol.works import Shot
from tests.speed.stopwatch import OutOfTime, ending_at
from tests.speed.twins import TwinGenerator

STEPS = 4


class NotOffered(Exception):
    pass


@contextmanager
def convolutions_as_products(pipeline):
    def product(layer, maps):
        result = functional.linear(maps.movedim(1, -1), layer.weight.flatten(1), layer.bias)
        return result.movedim(-1, 1)

    layers = [
        one
        for one in denoiser_of(pipeline).modules()
        if isinstance(one, torch.nn.Conv2d)
        and (one.kernel_size, one.stride, one.padding, one.groups) == ((1, 1), (1, 1), (0, 0), 1)
    ]
    if not layers:
        raise NotOffered("the denoiser has none")
    with ExitStack() as undo:
        for layer in layers:
            undo.enter_context(replaced(layer, "forward", partial(product, layer)))
        yield


@contextmanager
def fused_projections(pipeline):
    denoiser = denoiser_of(pipeline)
    denoiser.fuse_qkv_projections()
    try:
        if not any(getattr(one, "fused_projections", False) for one in denoiser.modules()):
            raise NotOffered("diffusers cannot fuse this denoiser's")
        yield
    finally:
        denoiser.unfuse_qkv_projections()


def compiled_decoder(pipeline):
    decoder = pipeline.vae.decoder
    compiled = torch.compile(decoder.forward, backend=compiling.BACKEND, dynamic=False)
    return replaced(decoder, "forward", compiled)


def kept_kernels(pipeline):
    """The run's own compilation again, with what it left on disk and nothing of it in memory."""
    torch.compiler.reset()
    clear_caches()
    return compiling.CompiledBlocks(denoiser_of(pipeline), fixed_shapes=True).installed()


# Each with the stage that it should speed up. The cheapest come first, in case the slot ends.
EXPERIMENTS = {
    "1×1 convolutions as matrix products": (convolutions_as_products, "denoiser"),
    "compiled blocks, with kernels kept on disk": (kept_kernels, "denoiser"),
    "fused attention projections": (fused_projections, "denoiser"),
    "compiled decoder": (compiled_decoder, "decoder"),
}


def run_experiments(pipeline, settings, batch_size, stopwatch, deadline):
    """Yields a line for each. The batch is the run's own, so that its kernels fit."""
    shots = [Shot(f"boat {number}", number) for number in range(batch_size)]
    settings = replace(settings, steps=STEPS, batch_size=batch_size, compile=False)

    def trial(change):
        """The images, and the seconds by which the first batch was slower than the second."""
        with ending_at(deadline), closing(TwinGenerator(pipeline, settings)) as generator:
            generator.prepare(shots)
            with change(pipeline):
                times = [time.perf_counter()]
                for _ in range(2):
                    stopwatch.restart()
                    images = generator.render(shots)
                    times.append(time.perf_counter())
        return images, (times[1] - times[0]) - (times[2] - times[1])

    left = dict(EXPERIMENTS)
    try:
        expected, _ = trial(lambda _: nullcontext())
        eager = {stage: stopwatch.seconds_an_image(stage) for _, stage in EXPERIMENTS.values()}
        for name, (change, stage) in EXPERIMENTS.items():
            try:
                images, set_up = trial(change)
                apart = max(map(levels_apart, images, expected, strict=True))
            except NotOffered as error:
                yield f"{name}: not tried, since {error}."
            except Exception as error:
                yield f"{name}: failed ({summary_of(error)})."
            else:
                yield (
                    f"{name}: the {stage} is {eager[stage] / stopwatch.seconds_an_image(stage):.2f}"
                    f"× as fast, after {max(0, set_up):.0f} s of set-up. Pixels are {apart:.2f} "
                    f"levels apart: {'the same' if apart <= ROUNDING_LEVELS else 'NOT the same'}."
                )
            del left[name]
    except OutOfTime:
        yield from (f"{name}: not measured, since the slot ended." for name in left)
