"""Scored rounds a second, on full-size random-weight twins of the paper's models and metrics.

The tuned side is given a whole audit's plan, so it tunes and compiles as in a real run. It is
measured once it has settled, and then stopped. No score made here means anything.
"""

import statistics
import subprocess
import time
from contextlib import contextmanager, nullcontext
from functools import partial
from unittest.mock import patch

import pytest
import torch
from open_clip.transformer import VisionTransformer
from safetensors.torch import save_file
from torchvision.models import alexnet

from arena_bench.audit.audit import open_audit
from arena_bench.generators.base import Identity
from arena_bench.generators.diffusion.borrowed import traits_of
from arena_bench.generators.diffusion.families import family_of, generation_of
from arena_bench.generators.diffusion.generator import DiffusionGenerator
from arena_bench.generators.diffusion.traits import with_defaults
from arena_bench.metrics.clip import VIT_B_32
from arena_bench.metrics.csd import VIT_L_14
from arena_bench.settings_reader import read_settings
from tests.speed.plain_loop import PlainLoop
from tests.speed.twins import TWINS, build_twin
from tests.support.tiny_pipelines import build_pipeline

# 56 duels of this many rounds are about the 1,900 images of a roster of 20.
ROUNDS = 34
needs_cuda = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")]


class TwinGenerator(DiffusionGenerator):
    def __init__(self, pipeline, settings):
        self.pipeline, family = pipeline, family_of(type(pipeline).__name__)
        settings = with_defaults(traits_of(pipeline), settings)
        super().__init__(Identity("twin", {}, generation_of(settings)), family, settings, [])

    def spare_tokens(self, prompts):
        return None

    def _pipeline_class(self):
        return type(self.pipeline)

    def _load_tokenizers(self):
        return []

    def _load_pipeline(self):
        return self.pipeline


@pytest.fixture(scope="module")
def metric_weights(tmp_path_factory):
    def tower(shape):
        return VisionTransformer(224, mlp_ratio=4, **shape._asdict()).state_dict()

    csd = {f"backbone.{name}": tensor for name, tensor in tower(VIT_L_14).items()}
    csd["last_layer_style"] = csd.pop("backbone.proj")
    tensors = {
        "clip": {f"visual.{name}": tensor for name, tensor in tower(VIT_B_32).items()},
        "csd": csd,
        "lpips": alexnet().features.state_dict(prefix="features."),
    }
    folder = tmp_path_factory.mktemp("weights")
    for name, own in tensors.items():
        save_file(own, folder / f"{name}.safetensors")
    # Only the speed is measured, so these random weights may pass for trained ones.
    with patch("arena_bench.metrics.trained.check_trained"):
        yield {f"{name}_weights": folder / f"{name}.safetensors" for name in tensors}


@contextmanager
def gpu_load(samples):
    query = ["--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "--loop-ms=200"]
    device = f"--id=GPU-{torch.cuda.get_device_properties(0).uuid}"
    with subprocess.Popen(["nvidia-smi", device, *query], stdout=subprocess.PIPE) as sampler:
        try:
            yield
        finally:
            sampler.terminate()
            samples += [int(word) for word in sampler.stdout.read().split() if word.isdigit()]


def pace(finished, seconds, until=lambda: False):
    """Rounds a second. It stops on the first round of a batch, as it began."""
    started, count = time.perf_counter(), 0
    for count, _ in enumerate(finished, 1):  # noqa: B007
        if time.perf_counter() - started > seconds or until():
            break
    return count / (time.perf_counter() - started)


def compare(benchmark, pipeline, folder, weights, window, longest_warm_up):
    on_gpu = pipeline.device.type == "cuda"
    given = {"model": "py:twin:twin", "collection": "studio", "rounds": ROUNDS, **weights}
    given |= {"device": pipeline.device.type, "store": folder / "store"}
    audit = open_audit(read_settings(given, None), opener=partial(TwinGenerator, pipeline))
    needs = {}
    for case in audit.plan.cases("duel"):
        for need in audit.plan.own_needs(case):
            needs.setdefault((need.shot, case.pair), []).append(need)

    plain = PlainLoop(pipeline, audit, folder, num_inference_steps=25, guidance_scale=7.5)
    plainly_scored = (plain.round(*one) for one in needs)
    next(plainly_scored)
    baseline = pace(plainly_scored, window / 2)
    del plain, plainly_scored

    generator, load = audit.resources.generator, []
    audit.engine.plan([need for own in needs.values() for need in own])
    scored = (audit.engine.observe(own) for own in needs.values())
    started = time.perf_counter()
    pace(scored, longest_warm_up, until=lambda: generator.runtime()["compiled"] != "no")
    pace(scored, window / 4)
    warm_up = time.perf_counter() - started
    with gpu_load(load) if on_gpu else nullcontext():
        tuned = benchmark.pedantic(pace, [scored, window])
    runtime = generator.runtime()
    audit.engine.close()
    benchmark.extra_info.update(
        ratio=tuned / baseline,
        rounds_a_second=tuned,
        gpu_busy_percent=statistics.fmean(load) if load else "unmeasured",
        warm_up_seconds=warm_up,
        batch_size=runtime["batch_size"],
        compiled=runtime["compiled"],
    )
    # An invalid image is not scored, which would make the tuned side look quicker than it is.
    assert not audit.engine.results.missing


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs_cuda) for name in TWINS])
def test_twin(benchmark, tmp_path, metric_weights, name):
    compare(benchmark, build_twin(name, "cuda"), tmp_path, metric_weights, 50, longest_warm_up=200)


def test_rehearsal_on_the_cpu(benchmark, tmp_path, metric_weights):
    """Runs the code above on a tiny pipeline. Its ratio says nothing of a GPU."""
    weights = metric_weights | {"batch_size": 2}
    compare(benchmark, build_pipeline("sd"), tmp_path, weights, window=8, longest_warm_up=1)
