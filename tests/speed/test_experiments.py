"""The GPU benchmark's own checks, on tiny pipelines."""

import time
from contextlib import contextmanager

import pytest
import torch

from arena_bench.generators.diffusion import compiling
from arena_bench.generators.diffusion.introspection import replaced
from arena_bench.settings import Settings
from tests.speed import experiments
from tests.speed.floors import STAGES, Work
from tests.speed.stopwatch import Stopwatch
from tests.support.tiny_pipelines import build_pipeline


def lines_for(family, seconds=300):
    pipeline = build_pipeline(family)
    stopwatch = Stopwatch(pipeline, dict.fromkeys(STAGES, Work(flops=1, rows=1)))
    settings, deadline = Settings(device="cpu", width=32, height=32), time.monotonic() + seconds
    with stopwatch.installed():
        return list(experiments.run_experiments(pipeline, settings, 2, stopwatch, deadline))


@pytest.mark.parametrize(("family", "not_tried"), [("sdxl", 0), ("sana", 1)])
def test_every_experiment_keeps_the_pixels(monkeypatch, family, not_tried):
    monkeypatch.setattr(compiling, "BACKEND", "eager")
    lines = lines_for(family)
    torch.compiler.reset()
    assert sum("not tried" in line for line in lines) == not_tried
    assert sum(line.endswith(": the same.") for line in lines) == 4 - not_tried, lines


def test_other_pixels_and_the_end_of_the_slot_are_reported(monkeypatch):
    def inverted(pipeline):
        decode = pipeline.vae.decoder.forward
        return replaced(pipeline.vae.decoder, "forward", lambda latents: -decode(latents))

    @contextmanager
    def endless(_):
        time.sleep(600)
        yield

    wrong = {"inverted": (inverted, "decoder"), "endless": (endless, "decoder")}
    monkeypatch.setattr(experiments, "EXPERIMENTS", wrong)
    first, second = lines_for("sd", seconds=15)
    assert first.endswith("NOT the same.")
    assert second == "endless: not measured, since the slot ended."
