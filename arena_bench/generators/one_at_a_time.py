"""Lets a user's test and the engine's thread share one generator."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PIL import Image

from arena_bench.errors import RunError
from arena_bench.generators.base import Generator, Rejected
from arena_bench.protocol.works import Shot


class OneAtATime(Generator):
    """A pipeline keeps its scheduler's state between steps, so two calls must never overlap."""

    def __init__(self, generator: Generator, timeout: float) -> None:
        self._generator = generator
        self._timeout = min(timeout, threading.TIMEOUT_MAX)
        self._queue, self._busy = threading.Lock(), threading.Lock()
        self.identity = generator.identity
        self.batch_size = generator.batch_size

    def spare_tokens(self, prompts: Sequence[str]) -> list[int] | None:
        with self._turn() as generator:
            return generator.spare_tokens(prompts)

    def prepare(self, shots: Sequence[Shot]) -> None:
        with self._turn() as generator:
            generator.prepare(shots)

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        with self._turn() as generator:
            return generator.render(shots)

    def runtime(self) -> dict[str, str]:
        return self._generator.runtime()

    def notes(self) -> list[str]:
        return self._generator.notes()

    def close(self) -> None:
        with self._turn() as generator:
            generator.close()

    @contextmanager
    def _turn(self) -> Iterator[Generator]:
        # With one lock alone, the engine could win it batch after batch while a test waits.
        with self._queue:
            if not self._busy.acquire(timeout=self._timeout):
                raise RunError(
                    f"The generator has hung: it was busy for more than {self._timeout:g} s. "
                    "If it is only slow, raise `timeout`."
                )
        try:
            yield self._generator
        finally:
            self.batch_size = self._generator.batch_size
            self._busy.release()
