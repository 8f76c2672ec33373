"""Where a run's time goes, on full-size random-weight twins of the paper's models and metrics.

The tuned side is given a whole audit's plan, so it tunes and compiles as in a real run. It is
measured once it has settled, and then stopped. No score made here means anything.

Each part is printed as soon as it is known, so a slot that is cut short still leaves figures.
"""

import statistics
import subprocess
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import groupby
from typing import NamedTuple
from unittest.mock import patch

import pytest
import torch
from open_clip.transformer import VisionTransformer
from safetensors.torch import save_file
from torchvision.models import alexnet

from arena_bench.audit.audit import open_audit
from arena_bench.generators.diffusion.modules import modules_of
from arena_bench.metrics.clip import VIT_B_32
from arena_bench.metrics.csd import VIT_L_14
from arena_bench.settings_reader import read_settings
from tests.speed import floors
from tests.speed.experiments import STEPS, run_experiments
from tests.speed.plain_loop import PlainLoop
from tests.speed.stopwatch import OutOfTime, Stopwatch, ending_at
from tests.speed.twins import TWINS, TwinGenerator, build_twin
from tests.support.tiny_pipelines import build_pipeline

# 56 duels of this many rounds are about the 1,900 images of a roster of 20.
ROUNDS = 34
SAMPLING = {"num_inference_steps": 25, "guidance_scale": 7.5}
# Of ten minutes, this leaves two for the imports, the metrics' weights and shutting down.
SLOT_SECONDS = 480
LONGEST_WARM_UP_SECONDS = 200
needs_cuda = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")]


class Rendered(NamedTuple):
    images: int
    compiled: str
    seconds: float


class LoggingGenerator(TwinGenerator):
    def __init__(self, pipeline, batches, tuning, settings):
        super().__init__(pipeline, replace(settings, **tuning))
        self._batches = batches

    def render(self, shots):
        started = time.perf_counter()
        images = super().render(shots)
        seconds = time.perf_counter() - started
        self._batches.append(Rendered(len(shots), self.runtime()["compiled"], seconds))
        return images


@pytest.fixture
def say(capsys):
    def print_now(line):
        with capsys.disabled():
            print(line, flush=True)

    return print_now


@pytest.fixture(autouse=True)
def as_in_a_new_process(monkeypatch, tmp_path):
    """No kernels are kept, and no earlier model's peak of memory limits the batch."""
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "kernels"))
    torch.compiler.reset()
    if torch.cuda.is_available():
        torch.cuda.init()
        torch.cuda.reset_peak_memory_stats()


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


def rounds_of(audit):
    """Each image's needs, by its shot and its duel's pair."""
    rounds = {}
    for case in audit.plan.cases("duel"):
        for need in audit.plan.own_needs(case):
            rounds.setdefault((need.shot, case.pair), []).append(need)
    return rounds


def plain_pace(pipeline, audit, folder, seconds):
    plain = PlainLoop(pipeline, audit, folder, **SAMPLING)
    scored = (plain.round(*one) for one in rounds_of(audit))
    next(scored)
    return pace(scored, seconds)


def tuned_pace(audit, stopwatch, batches, window, on_gpu):
    """Rounds a second, the GPU's load, and the needs that were answered meanwhile."""
    rounds, answered, load = rounds_of(audit).values(), [], []
    store = audit.resources.store
    store.save = stopwatch.timed("saving", store.save)
    audit.engine.plan([need for own in rounds for need in own])

    def scored():
        for own in rounds:
            audit.engine.observe(own)
            answered.extend(own)
            yield

    def has_settled():
        # The search gives each size two batches, and compiling begins with the batch after it.
        last = [batch[:2] for batch in batches[-3:]]
        return last[-1][1] != "no" or last == [last[-1]] * 3

    finished = scored()
    pace(finished, LONGEST_WARM_UP_SECONDS, until=has_settled)
    pace(finished, window / 4)
    stopwatch.restart()
    answered.clear()
    with gpu_load(load) if on_gpu else nullcontext():
        return pace(finished, window), load, answered


def tuning_lines(batches):
    for (images, compiled), alike in groupby(batches, lambda batch: batch[:2]):
        first, *later = (batch.seconds for batch in alike)
        then = f", then {statistics.median(later) / images:.3f} s an image" if later else ""
        yield f"  batch of {images}, compiled: {compiled}. The first took {first:.1f} s{then}."


def stages_of(audit, stopwatch, work, answered, device):
    """Each stage's seconds an image, and its FLOPs and their peak rate where it has any."""
    stages = {
        stage: (
            stopwatch.seconds_an_image(stage),
            work[stage].flops,
            floors.peak_rate(device, stopwatch.dtypes[stage]),
        )
        for stage in floors.STAGES
    }
    stages["saving"] = stopwatch.seconds_an_image("saving"), None, None
    results, scoring_rate = audit.engine.results, floors.scoring_peak_rate(device)
    for metric in audit.settings.metrics:
        weights = getattr(audit.settings, f"{metric}_weights")
        on_meta = import_module(f"arena_bench.metrics.{metric}").load_encoder(weights, "meta")
        own = [need for need in answered if need.metric == metric]
        stages[f"scoring {metric}"] = (
            statistics.fmean(results.seconds(need)[1] for need in own),
            floors.scoring_flops(on_meta, results.at_hand(own[0].shot).size),
            scoring_rate,
        )
    return stages


def stage_lines(stages, seconds_an_image, floor):
    def line(name, seconds, flops=None, rate=None, floor=None):
        floor = floor or (flops and flops / rate)
        return (
            f"  {name:<16}{1000 * seconds:>11.1f}"
            + (f"{1000 * floor:>10.2f}{seconds / floor:>9.1f}" if floor else "")
            + (f"{flops / 1e9:>12,.2f}{rate / 1e12:>14.2f}" if flops else "")
        )

    yield "  stage           ms an image  floor ms  × floor       GFLOP  peak TFLOP/s"
    yield from (line(name, *figures) for name, figures in stages.items())
    rendering = sum(stages[stage][0] for stage in floors.STAGES)
    yield line("between stages", seconds_an_image - rendering)
    yield line("whole run", seconds_an_image, floor=floor)
    yield "  Saving and scoring run beside the first three. Any wait for them falls between stages."


def compare(benchmark, say, build, device, folder, weights, window, **tuning):
    deadline, batches = time.monotonic() + SLOT_SECONDS, []
    on_gpu = device == "cuda"
    say(f"\nOn {torch.cuda.get_device_name() if on_gpu else 'the CPU'}, torch {torch.__version__}")
    work, pipeline = floors.work_of_an_image(build("meta"), **SAMPLING), build(device)
    given = weights | {"model": "py:twin:twin", "collection": "studio", "rounds": ROUNDS}
    settings = read_settings(given | {"device": device, "store": folder / "store"}, None)
    stopwatch = Stopwatch(pipeline, work)
    with open_audit(settings, opener=partial(LoggingGenerator, pipeline, batches, tuning)) as audit:
        try:
            with ending_at(deadline):
                baseline = plain_pace(pipeline, audit, folder, window / 2)
                say(f"The plain loop takes {1000 / baseline:.1f} ms an image.")
                with stopwatch.installed():
                    arguments = audit, stopwatch, batches, window, on_gpu
                    try:
                        tuned, load, answered = benchmark.pedantic(tuned_pace, arguments)
                    finally:
                        # The rendering thread is still inside the timed methods.
                        audit.engine.close()
        except OutOfTime:
            pytest.fail(f"The run did not settle within {SLOT_SECONDS} s.", pytrace=False)
        finally:
            say("\n".join(["How the run tuned itself:", *tuning_lines(batches)]))
    # An invalid image is not scored, which would make the tuned side look quicker than it is.
    assert not audit.engine.results.missing

    stages = stages_of(audit, stopwatch, work, answered, device)
    floor = sum(flops / rate for _, flops, rate in stages.values() if flops)
    say("\n".join(["Where the time goes:", *stage_lines(stages, 1 / tuned, floor)]))
    busy = f", with the GPU {statistics.fmean(load):.0f}% busy" if load else ""
    say(f"That is {tuned / baseline:.2f}× the plain loop{busy}.")
    say(f"A run at the floor would be {1 / floor / baseline:.2f}× the plain loop.")
    benchmark.extra_info.update(ratio=tuned / baseline, times_the_floor=1 / tuned / floor)

    say(f"Experiments, which no audit uses, each against the eager pipeline at {STEPS} steps:")
    if batches[-1].compiled != "yes":
        say("  The run compiled nothing, so there are no kernels on disk yet.")
    with stopwatch.installed():
        for line in run_experiments(pipeline, settings, batches[-1].images, stopwatch, deadline):
            say(f"  {line}")


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs_cuda) for name in TWINS])
def test_twin(benchmark, say, tmp_path, metric_weights, name):
    compare(benchmark, say, partial(build_twin, name), "cuda", tmp_path, metric_weights, 40)


def test_rehearsal_on_the_cpu(benchmark, say, tmp_path, metric_weights):
    """Runs the code above on a tiny pipeline. Its figures say nothing of a GPU."""

    def build(device):
        pipeline = build_pipeline("sd")
        for model in modules_of(pipeline).values():
            model.to(device)
        return pipeline

    compare(benchmark, say, build, "cpu", tmp_path, metric_weights, 8, batch_size=2, compile=True)
