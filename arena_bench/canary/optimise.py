"""The seeding and the training loop that every stage shares."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from arena_bench.protocol.paper.seeds import seed_for

_log = logging.getLogger(__name__)
_WARMUP_STEPS = 50
_LOG_EVERY = 250


@contextmanager
def seeded(seed: int, stage: str) -> Iterator[np.random.Generator]:
    """Gives a stage its own random streams, so it comes out the same when run alone."""
    _log.info("%s", stage)
    stage_seed = seed_for("canary", seed, stage)
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(stage_seed)
        # The order of a sum, and so every weight, depends on the number of threads.
        torch.set_num_threads(1)
        try:
            yield np.random.default_rng(stage_seed)
        finally:
            torch.set_num_threads(threads)


def minimise(
    batch_loss: Callable[[], torch.Tensor],
    parameters: Iterable[torch.nn.Parameter],
    steps: int,
    rate: float,
) -> None:
    """AdamW with a short warm-up, and a rate that falls to zero over the second half."""
    weights = list(parameters)
    optimiser = torch.optim.AdamW(weights, lr=rate, betas=(0.9, 0.99), fused=True)
    warmup = min(_WARMUP_STEPS, steps / 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warmup, 1, 2 * (1 - step / steps))
    )
    for step in range(1, steps + 1):
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        if step % _LOG_EVERY == 0:
            _log.info("  step %d of %d, loss %.4f", step, steps, loss.item())
