"""Goes through any number of images while only a few are in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import Protocol, runtime_checkable

from arena_bench.protocol.observation import NeededScores, Observer
from arena_bench.protocol.works import Shot

# Two such batches are in memory: one is judged while the next is rendered.
_SHOTS_AT_ONCE = 256


@runtime_checkable
class Streaming(Protocol):
    """An observer that keeps what it has observed, and can work ahead."""

    def foresee(self, shots: Iterable[Shot]) -> None:
        """These will be planned, in this order."""

    def plan(self, needs: Sequence[NeededScores]) -> None:
        """Starts on these."""

    def release(self, needs: Sequence[NeededScores]) -> None:
        """These have been observed, and will not be asked for again."""


def streamed(
    observer: Observer, shots: Iterable[Shot], needs_of: Callable[[list[Shot]], list[NeededScores]]
) -> Iterator[list[Shot]]:
    """The shots in batches. Each batch's needs are let go when the next is asked for."""
    listed = list(shots)
    batches = map(list, batched(listed, _SHOTS_AT_ONCE, strict=False))
    if not isinstance(observer, Streaming):
        yield from batches
        return
    observer.foresee(listed)
    batch = next(batches, [])
    observer.plan(needs := needs_of(batch))
    while batch:
        following = next(batches, [])
        observer.plan(later := needs_of(following))
        yield batch
        observer.release(needs)
        batch, needs = following, later
