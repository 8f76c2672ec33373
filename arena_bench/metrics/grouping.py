"""Splits a stream of large things so that few are in memory at once."""

from collections.abc import Callable, Iterable, Iterator


def groups[T](items: Iterable[T], weight: Callable[[T], int], budget: float) -> Iterator[list[T]]:
    """Consecutive items, each group closed as soon as it reaches the budget.

    Use each group before asking for the next.
    """
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += weight(item)
        if total >= budget:
            yield group
            # In place, since the caller's loop variable would hold it while the next one fills.
            group.clear()
            total = 0
    if group:
        yield group
