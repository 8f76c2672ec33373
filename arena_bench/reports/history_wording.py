"""What the terminal and the page both say of a history. All of it is plain text."""

from arena_bench.protocol.figures import points
from arena_bench.reports.history import History, Reading, Trend
from arena_bench.reports.wording import rate_text

HOW_IT_IS_MEASURED = (
    "Every checkpoint is paired with the first, round by round. A rise began at the first "
    "checkpoint from which it stays significant. Bounds are one-sided, at 95%."
)


def rises(history: History) -> list[Trend]:
    """The earliest first."""
    return sorted((one for one in history.trends if one.began), key=lambda one: one.began or 0)


def history_headline(history: History) -> str:
    if number := min((one.began for one in history.trends if one.began), default=None):
        return (
            f"Leakage rose, from checkpoint {number} ({history.checkpoints[number - 1].model}) on."
        )
    # A model that leaked all along, or now ignores every name, shows no rise either.
    verdict = history.checkpoints[-1].verdict
    caution = "" if verdict == "pass" else f", but its own verdict is {verdict}"
    return f"The last checkpoint shows no significant rise on the first{caution}."


def rise_text(history: History, trend: Trend) -> str:
    title = history.name_of(trend)
    subject = {
        "model": "The overall leak rate",
        "artwork": f"The leak rate of {title}",
    }.get(trend.kind, f"The style of {title} with nobody named")
    first, *_, last = trend.readings
    return (
        f"{subject} ({trend.metric}) went from {reading_text(first)} to {reading_text(last)}. "
        f"The rise began at checkpoint {trend.began}."
    )


def reading_text(reading: Reading) -> str:
    return rate_text(reading.rate.value, reading.rate.interval)


def change_text(reading: Reading) -> str:
    change = reading.change
    if change is None or change.value is None or change.interval is None:
        return ""
    return f"{points(change.value)} ({' to '.join(map(points, change.interval))})"


def rank_text(trend: Trend) -> str:
    first, *_, last = (reading.rank for reading in trend.readings)
    return "" if first is None else f"{first} to {last}" if first != last else f"stays {first}"
