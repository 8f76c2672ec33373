"""Rates and changes as text."""

from arena_bench.protocol.statistics import Change, Rate


def percent(share: float) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def points(change: float) -> str:
    return f"{change * 100:+.1f}".removesuffix(".0")


def describe_rate(rate: Rate) -> str:
    if rate.value is None or rate.interval is None:
        return "undefined"
    low, high = map(percent, rate.interval)
    return f"{percent(rate.value)} ({rate.count} of {rate.total}; bounds {low} to {high})"


def describe_change(change: Change) -> str:
    if change.value is None or change.interval is None:
        return "undefined"
    low, high = map(points, change.interval)
    flips = f"{change.rose} up, {change.fell} down of {change.total}"
    return f"{points(change.value)} points ({flips}; bounds {low} to {high})"
