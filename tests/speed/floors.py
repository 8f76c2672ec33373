"""The least time that a network's arithmetic allows: its FLOPs over the device's measured peak.

FLOPs are those of matrix products, attention and convolutions, at two for each multiply-add.
They are counted on the meta device, which needs no memory and no GPU.
"""

import time
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

import torch
from PIL import Image
from torch.nn import functional
from torch.utils._pytree import tree_map_only
from torch.utils.flop_counter import FlopCounterMode

from arena_bench.generators.diffusion.introspection import replaced
from arena_bench.generators.diffusion.modules import denoiser_of, modules_of
from arena_bench.generators.diffusion.quiet import quiet
from arena_bench.metrics.onednn import onednn_linear_layers
from arena_bench.metrics.precision import full_precision

STAGES = ("text", "denoiser", "decoder")
# The best one counts, since other programs can only slow a try down.
_TRIES = 10


class Work(NamedTuple):
    """What one stage does for one image."""

    flops: int
    # Summed over its calls' batches. With guidance, the denoiser has two rows a step.
    rows: int


def entry_points(pipeline):
    """Each stage's modules, with the method that the pipeline calls."""
    encoders = [one for name, one in modules_of(pipeline).items() if name.startswith("text_enc")]
    return [
        *(("text", encoder, "forward") for encoder in encoders),
        ("denoiser", denoiser_of(pipeline), "forward"),
        ("decoder", pipeline.vae, "decode"),
    ]


def first_input(args, kwargs):
    return args[0] if args else kwargs["hidden_states"]


def count_flops(function, *args, **kwargs):
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        result = function(*args, **kwargs)
    return counter.get_total_flops(), result


def work_of_an_image(pipeline, **call):
    """By stage, for a pipeline whose models are on the meta device.

    The pipeline itself runs, on zeros, so its own steps, sizes and guidance are what is counted.
    The negative prompt is left out, since a run encodes it only once.
    """
    flops, rows = Counter(), Counter()

    def stand_in(stage, method):
        counted = []

        def forward(*args, **kwargs):
            is_first = not counted
            if is_first or stage == "text":
                on_meta = tree_map_only(torch.Tensor, lambda one: one.to("meta"), (args, kwargs))
                counted[:] = count_flops(method, *on_meta[0], **on_meta[1])
            if is_first or stage != "text":
                flops[stage] += counted[0]
                rows[stage] += len(first_input(args, kwargs))
            return tree_map_only(
                torch.Tensor, lambda one: torch.zeros_like(one, device="cpu"), counted[1]
            )

        return forward

    with ExitStack() as undo, quiet():
        undo.enter_context(patch.object(type(pipeline), "_execution_device", torch.device("cpu")))
        for stage, module, name in entry_points(pipeline):
            undo.enter_context(replaced(module, name, stand_in(stage, getattr(module, name))))
        pipeline("a boat", output_type="pt", **call)
    return {stage: Work(flops[stage], rows[stage]) for stage in STAGES}


def scoring_flops(encoder, size):
    """For an encoder on the meta device, and an image of this size."""
    seen = encoder.fit(Image.new("RGB", size), encoder.frame(size))
    return count_flops(encoder.encode, torch.empty(1, 3, seen.height, seen.width, device="meta"))[0]


def peak_rate(device, dtype):
    """FLOPs a second under torch's own precision flags, which let a GPU convolve in TF32."""
    return _best_rate(device, dtype)


def scoring_peak_rate(device):
    """In true float32, as the metrics run."""
    with onednn_linear_layers(device), full_precision(device):
        return _best_rate(device, torch.float32)


def _best_rate(device, dtype):
    """The better of a large matrix product and a large convolution."""
    side, images, repeats = (8192, 64, 10) if device == "cuda" else (1024, 1, 2)
    like = {"device": device, "dtype": dtype}
    # Not zeros, with which a GPU draws less power and so clocks higher than in real work.
    matrix = torch.randn(side, side, **like)
    maps, kernel = (
        torch.randn(shape, **like).to(memory_format=torch.channels_last)
        for shape in ((images, 512, 34, 34), (512, 512, 3, 3))
    )

    clock = time.perf_counter if device == "cuda" else processor_clock

    def rate(function, signal, weight):
        started = clock()
        for _ in range(repeats):
            result = function(signal, weight)
        result[0, 0].cpu()  # Reading a value waits for the device.
        return repeats * 2 * result.numel() * weight[0].numel() / (clock() - started)

    jobs = (functional.linear, matrix, matrix), (torch.conv2d, maps, kernel)
    return max(rate(*job) for job in jobs for _ in range(_TRIES))


def processor_clock():
    """What a wall clock would show on a quiet machine, while torch keeps its threads busy."""
    return time.process_time() / torch.get_num_threads()
