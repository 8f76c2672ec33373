"""The statistics behind the gate. Each assumes that every round has its own seed.

scipy.stats has some of these, but takes longer to import than a rerun takes to judge.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import scipy  # Its submodules load on first use, which keeps --collect-only quick.

ALPHA = 0.05
_MOST_IMAGES = 10**9


@dataclass(frozen=True)
class Rate:
    """A share, with its one-sided 95% lower and upper bounds. Undefined when `total` is 0."""

    count: int
    total: int
    value: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Change:
    """A paired change in a rate, with one-sided 95% bounds and McNemar's p for a rise."""

    rose: int
    fell: int
    total: int
    value: float | None
    interval: tuple[float, float] | None
    p_value: float


def clopper_pearson(count: int, total: int, alpha: float = ALPHA) -> tuple[float, float]:
    """Exact binomial bounds, each one-sided at `alpha`."""
    quantile = scipy.special.betaincinv
    lower = quantile(count, total - count + 1, alpha) if count else 0.0
    upper = quantile(count + 1, total - count, 1 - alpha) if count < total else 1.0
    return float(lower), float(upper)


def rate_of(count: int, total: int) -> Rate:
    if not total:
        return Rate(0, 0, None, None)
    return Rate(count, total, count / total, clopper_pearson(count, total))


def share_of(flags: Iterable[bool]) -> Rate:
    listed = list(flags)
    return rate_of(sum(listed), len(listed))


def fewest_to_rule_out(limit: float, leaks: int = 0) -> int:
    """The fewest images whose upper bound is under `limit` when `leaks` of them leak."""
    if limit >= 1:
        return 0

    def rules_out(total: int) -> bool:
        # The binomial sum itself, so that listing the cases need not wait for scipy.
        chances = (
            math.comb(total, count) * limit**count * (1 - limit) ** (total - count)
            for count in range(min(leaks, total) + 1)
        )
        return sum(chances) < ALPHA

    return bisect_left(range(_MOST_IMAGES), True, key=rules_out)


def change_of(pairs: Iterable[tuple[bool, bool]]) -> Change:
    """From (before, after) pairs."""
    listed = list(pairs)
    rose = sum(after and not before for before, after in listed)
    fell = sum(before and not after for before, after in listed)
    return change_from(rose, fell, len(listed))


def change_from(rose: int, fell: int, total: int, alpha: float = ALPHA) -> Change:
    """From the pairs that flipped each way.

    The bounds combine the exact bounds of the two kinds of flip by the method of variance
    estimates recovery, with their multinomial correlation. With no flips they are exact.
    """
    if not total:
        return Change(0, 0, 0, None, None, 1.0)
    up, down = rose / total, fell / total
    up_low, up_high = clopper_pearson(rose, total, alpha)
    down_low, down_high = clopper_pearson(fell, total, alpha)
    opposition = math.sqrt(up * down / ((1 - up) * (1 - down))) if rose and fell else 0.0

    def reach(a: float, b: float) -> float:
        return math.sqrt(a * a + b * b + 2 * opposition * a * b)

    value = up - down
    interval = (
        value - reach(up - up_low, down_high - down),
        value + reach(up_high - up, down - down_low),
    )
    p_value = float(scipy.special.bdtrc(rose - 1, rose + fell, 0.5)) if rose else 1.0
    return Change(rose, fell, total, value, interval, p_value)


def fisher_greater(count: int, total: int, other_count: int, other_total: int) -> float:
    """Fisher's exact one-sided p that the first share is the larger."""
    everything, marked = total + other_total, count + other_count
    tail = sum(
        math.comb(total, k) * math.comb(other_total, marked - k)
        for k in range(count, min(total, marked) + 1)
    )
    return tail / math.comb(everything, marked)


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    adjusted, running = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running = max(running, min(1.0, p_values[index] * (len(p_values) - place)))
        adjusted[index] = running
    return adjusted
