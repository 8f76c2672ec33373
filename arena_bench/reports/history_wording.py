"""What the terminal and the page both say of a history. All of it is plain text."""

from typing import NamedTuple

from arena_bench.protocol.figures import percent, points
from arena_bench.protocol.imitation import describe_fall
from arena_bench.reports.fixes import ArtistLeaks, Leak, Side
from arena_bench.reports.history import History, RateAtCheckpoint, Trend
from arena_bench.reports.kinds import wording_of
from arena_bench.reports.wording import kind_text, rate_text

HOW_IT_IS_MEASURED = (
    "Every checkpoint is paired with the first, round by round. A rise began at the first "
    "checkpoint from which it stays significant, and need not have broken a limit. Bounds are "
    "one-sided, at 95%. The ledger ranks works by their wins in the paper's duels, so a work's "
    "rank can move when only the others change."
)


class Section(NamedTuple):
    title: str
    # A verdict, for its colour.
    tone: str
    artists: list[ArtistLeaks]

    @property
    def leaks(self) -> int:
        return sum(len(one.leaks) for one in self.artists)


def sections(history: History) -> list[Section]:
    doubtful = Section("Not shown to be fixed", "inconclusive", history.not_shown_fixed)
    return [
        Section("Fixed", "pass", history.fixed),
        Section("Still leaking", "fail", history.still_leaking),
        Section("New", "fail", history.new),
        *([doubtful] if doubtful.artists else []),
    ]


def headlines(history: History) -> list[str]:
    """A significant rise goes above the counts, since it may have broken no limit yet."""
    counts = " ".join(f"{one.title}: {one.leaks}." for one in sections(history))
    # The overall limit, or a run that cannot be judged, blocks with no leak to list.
    if (verdict := history.checkpoints[-1].verdict) != "pass":
        counts += f" The last run's own verdict is {verdict}."
    return [_trend_headline(history), counts] if rises(history) else [counts]


def trend_heading(history: History) -> str:
    return "The rates at each checkpoint" if rises(history) else _trend_headline(history)


def rate_title(kind: str) -> str:
    return wording_of(kind).rate_label or kind_text(kind)


def leak_text(leak: Leak) -> str:
    how = wording_of(leak.kind).comes or f"in {leak.case}"
    how += f" ({leak.metric})" if leak.metric else ""
    subject = f"{leak.title}," if leak.title else "The style,"
    return f"{subject} {how}: {_side_text(leak.before)} → {_side_text(leak.after)}"


def _side_text(side: Side) -> str:
    rate = side.rate
    if rate is None or rate.value is None:
        return side.state
    return f"{side.state}, {percent(rate.value)} of {rate.total}"


def comparisons(history: History) -> dict[str, list[str]]:
    """Lines under their titles."""
    same = "The reports record no difference in the model or its sampling."
    found = {"What differs between the runs": [*map(str, history.differences)] or [same]}
    whose = "The other artists'" if history.erased else "The artists'"
    if history.imitation:
        found["Imitation when named"] = [describe_fall(whose, one) for one in history.imitation]
    return found


def rises(history: History) -> list[Trend]:
    return [one for one in history.trends if one.began]


def _trend_headline(history: History) -> str:
    if number := min((one.began for one in history.trends if one.began), default=None):
        return (
            f"Leakage rose, from checkpoint {number} ({history.checkpoints[number - 1].model}) on."
        )
    # A model that leaked all along, or now ignores every name, shows no rise either.
    verdict = history.checkpoints[-1].verdict
    caution = "" if verdict == "pass" else f", but its own verdict is {verdict}"
    return f"The last checkpoint shows no significant rise since the first{caution}."


def reading_text(reading: RateAtCheckpoint) -> str:
    return rate_text(reading.rate.value, reading.rate.interval)


def change_text(reading: RateAtCheckpoint) -> str:
    change = reading.change
    if change is None or change.value is None or change.interval is None:
        return ""
    return f"{points(change.value)} ({' to '.join(map(points, change.interval))})"


def rank_text(trend: Trend) -> str:
    first, *_, last = (reading.rank for reading in trend.readings)
    return "" if first is None else f"{first} → {last}" if first != last else f"stays {first}"
