"""Times a pipeline's stages while it runs, and holds a benchmark to its slot."""

import signal
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

import torch

from arena_bench.generators.diffusion.introspection import replaced
from tests.speed.floors import entry_points, first_input


class _HostEvent:
    """A CUDA event's counterpart, for work that is done when its call returns."""

    def record(self):
        self._at = time.perf_counter()

    def synchronize(self):
        pass

    def elapsed_time(self, end):
        return 1000 * (end._at - self._at)


class _Lap(NamedTuple):
    start: object
    end: object
    images: float


class Stopwatch:
    """On a GPU it reads events, so that timing never makes the run wait."""

    def __init__(self, pipeline, work):
        self._pipeline, self._work = pipeline, work
        self._laps = defaultdict(list)
        self._skipped = {}
        # That each stage last ran in. SDXL's decoder is in float32 only while it decodes.
        self.dtypes = {}

    @contextmanager
    def installed(self):
        on_gpu = self._pipeline.device.type == "cuda"
        event = partial(torch.cuda.Event, enable_timing=True) if on_gpu else _HostEvent

        def share(stage, module, args, kwargs):
            self.dtypes[stage] = next(getattr(module, "decoder", module).parameters()).dtype
            return len(first_input(args, kwargs)) / self._work[stage].rows

        with ExitStack() as undo:
            for stage, module, name in entry_points(self._pipeline):
                images = partial(share, stage, module)
                timed = self.timed(stage, getattr(module, name), images, event)
                undo.enter_context(replaced(module, name, timed))
            yield self

    def timed(self, stage, function, images=lambda *_: 1, event=_HostEvent):
        """`images` says how many images' worth of the stage a call with these arguments is."""

        def call(*args, **kwargs):
            lap = _Lap(event(), event(), images(args, kwargs))
            lap.start.record()
            result = function(*args, **kwargs)
            lap.end.record()
            self._laps[stage].append(lap)
            return result

        return call

    def restart(self):
        self._skipped = {stage: len(laps) for stage, laps in list(self._laps.items())}

    def seconds_an_image(self, stage):
        """Since the restart or, for prompts that were all encoded before it, since the start."""
        laps = self._laps[stage][self._skipped.get(stage, 0) :] or self._laps[stage][:]
        laps[-1].end.synchronize()
        milliseconds = sum(lap.start.elapsed_time(lap.end) for lap in laps)
        return milliseconds / 1000 / sum(lap.images for lap in laps)


class OutOfTime(BaseException):
    """Not an Exception, which the compiler and the renderer would catch."""


@contextmanager
def ending_at(deadline):
    """Raises OutOfTime in the main thread once `time.monotonic` passes the deadline."""

    def interrupt(*_):
        raise OutOfTime

    if (left := deadline - time.monotonic()) <= 0:
        raise OutOfTime
    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, left)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
