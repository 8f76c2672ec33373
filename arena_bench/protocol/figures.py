"""Rates and changes as text."""

from arena_bench.protocol.statistics import Change, Rate


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    rounded = f"{share * 100:.1f}".removesuffix(".0")
    if 0 < share < 1:
        rounded = {"0": "<0.1", "100": ">99.9"}.get(rounded, rounded)
    return f"{rounded}%"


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
