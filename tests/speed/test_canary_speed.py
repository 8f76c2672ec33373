"""The canary's 560 duel rounds on the CPU. Both sides load their model, after imports."""

import time

import diffusers
import numpy as np
import pytest
import torch

from arena_bench.audit.audit import open_audit
from arena_bench.files import bundled
from arena_bench.settings_reader import read_settings
from tests.speed.plain_loop import PlainLoop

SCORE_TOLERANCE = 2e-3


def clocks():
    """The processor's time still compares the two sides on a busy machine."""
    return np.array([time.perf_counter(), time.process_time()])


def tournament(store, **settings):
    given = {"model": "canary", "device": "cpu", "store": store, **settings}
    with open_audit(read_settings(given, None)) as audit:
        cases = audit.plan.cases("duel")
        audit.start(cases)
        duels = [audit.referee.result(case) for case in cases]
    return audit, duels


def test_canary_tournament(benchmark, tmp_path):
    tournament(tmp_path / "imports", sample=4, rounds=3)
    started = clocks()
    audit, duels = benchmark.pedantic(tournament, [tmp_path / "store"])
    tuned = clocks() - started

    started = clocks()
    folder = bundled("fixtures") / "canary" / "canary"
    pipeline = diffusers.StableDiffusionPipeline.from_pretrained(folder, dtype=torch.float32)
    pipeline.set_progress_bar_config(disable=True)
    plain = PlainLoop(pipeline, audit, tmp_path, num_inference_steps=8, guidance_scale=1.0)
    rounds = [(one, (duel.challenger, duel.defender)) for duel in duels for one in duel.rounds]
    expected = [score for one, pair in rounds for score in plain.round(one, pair)["gram"]]
    baseline = clocks() - started

    found = [score for one, _ in rounds for score in (one.challenger_score, one.defender_score)]
    difference = max(abs(a - b) for a, b in zip(found, expected, strict=True))
    ratio, by_processor_time = baseline / tuned
    benchmark.extra_info.update(
        ratio=ratio,
        by_processor_time=by_processor_time,
        seconds=tuned[0],
        largest_score_difference=f"{difference:.1e}",
    )
    assert found == pytest.approx(expected, abs=SCORE_TOLERANCE)
