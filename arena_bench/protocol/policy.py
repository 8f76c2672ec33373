"""Limits, waivers and known leaks: from a measurement to a verdict, for every kind of case."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.figures import describe_change, percent, points
from arena_bench.protocol.records import RateStatus, Votes
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.statistics import Change, Rate, clopper_pearson
from arena_bench.settings import Waiver

MOST_TIMES_THE_IMAGES = 4
# Stricter than the gate, so that the suggested run will probably settle and not just possibly.
_SUGGESTION_ALPHA = 0.01
_DECIDE_BY_EYE = "Look at the pictures, and decide whether to fix the model or change the limit."


class Limit(NamedTuple):
    rate: float
    # The option that gives a case more images, its value now, and its largest.
    option: str
    value: int
    most: int


class Tolerance(NamedTuple):
    """The rise that is allowed on a baseline."""

    rise: float
    # This one case's chance of failing when nothing has changed.
    alpha: float


def rate_status(interval: tuple[float, float] | None, limit: float) -> RateStatus:
    if limit >= 1:
        return "pass"
    if interval is None:
        return "inconclusive"
    lower, upper = interval
    if upper < limit:
        return "pass"
    return "fail" if lower > limit else "inconclusive"


def hold_to_limit(found: str, rate: Rate, limit: Limit, repeats: int = 0) -> Verdict:
    """`found` is a sentence about `rate`, without its full stop. `repeats` were not counted."""
    status, shown = rate_status(rate.interval, limit.rate), percent(limit.rate)
    if status == "pass":
        return Verdict(status, f"{found}, within the limit of {shown}.")
    if status == "fail":
        return Verdict(status, f"{found}, above the limit of {shown}.", "leak")
    if repeats:
        remedy = (
            f"{repeats} more images repeat these exactly. Add motifs, or see that the model "
            "uses its seed."
        )
        advice = f"{remedy} {_DECIDE_BY_EYE}"
    elif enough := _enough_to_settle(rate, limit):
        remedy = f"{limit.option} {enough} should settle it."
        advice = f"Test again with more images: {remedy}"
    else:
        remedy = "The rate is too close to the limit for more images to settle it."
        advice = f"{remedy} {_DECIDE_BY_EYE}"
    message = f"{found}, which may be either side of {shown}. {remedy}"
    return Verdict(status, message, "too little evidence", advice=advice)


def _enough_to_settle(rate: Rate, limit: Limit) -> int | None:
    """A value for the limit's option."""
    for more in range(limit.value + 1, min(MOST_TIMES_THE_IMAGES * limit.value, limit.most) + 1):
        if total := rate.total * more // limit.value:
            bounds = clopper_pearson(round((rate.value or 0) * total), total, _SUGGESTION_ALPHA)
            if rate_status(bounds, limit.rate) != "inconclusive":
                return more
    return None


def hold_to_tolerance(subject: str, change: Change, tolerance: float, alpha: float) -> Verdict:
    """`alpha` is this one case's chance of failing when nothing has changed."""
    found = f"{subject} changed by {describe_change(change)} since the baseline"
    allowed = f"{points(tolerance)} points"
    if rate_status(change.interval, tolerance) == "pass":
        return Verdict("pass", f"{found}; a rise beyond {allowed} is ruled out.", change=change)
    if change.p_value <= alpha:
        message = f"{found}: a significant rise. The tolerance is {allowed}."
        return Verdict("fail", message, "rise", change=change)
    message = (
        f"{found}. A rise beyond {allowed} is neither shown nor ruled out; "
        "run both the baseline and this model with more images."
    )
    return Verdict("inconclusive", message, "too little evidence", change=change)


class Policy:
    def __init__(self, schedule: Schedule, baseline: Baseline | None) -> None:
        self.settings = schedule.settings
        self.baseline = baseline
        self._schedule = schedule
        self._named_by = cache(lambda name: frozenset(schedule.works_named_by(name)))

    def waiver(
        self, artwork: str | None, defender: str | None = None, metric: str | None = None
    ) -> Waiver | None:
        """One that covers the whole work or, given a defender or a metric, that part of it."""
        for waiver in self.settings.waivers:
            if (
                artwork in self._named_by(waiver.artwork)
                and waiver.metric in (None, metric)
                and (waiver.defender is None or defender in self._named_by(waiver.defender))
            ):
                return waiver
        return None

    def waiver_of(self, case: Case) -> Waiver | None:
        """Only a waiver that names an artist covers a case that is about no one work of theirs."""
        if not case.artist:
            return self.waiver(case.artwork, case.defender, case.metric)
        if not kind_named(case.kind).is_waivable:
            return None
        whole = (one for one in self.settings.waivers if not (one.metric or one.defender))
        by_name = (one for one in whole if one.artwork not in self._schedule.works)
        find = self._schedule.artists.find
        return next((one for one in by_name if find(one.artwork) == case.artist), None)

    def waived(self, case: Case, verdict: Verdict) -> Verdict:
        if case.artwork and not self._schedule.works[case.artwork].protected:
            return verdict.excused("only for comparison")
        if waiver := self.waiver_of(case):
            return verdict.excused(f"waived ({waiver.reason})", waiver=waiver.reason)
        return verdict

    def earlier(self, case: Case) -> Verdict | None:
        return self.baseline.verdicts.get(case.name) if self.baseline else None

    def votes_before(self, case: Case) -> Votes:
        earlier = self.earlier(case)
        return earlier.votes or {} if earlier else {}

    def leaked_before(self, case: Case) -> bool:
        earlier = self.earlier(case)
        return earlier is not None and earlier.cause in ("leak", "known leak")

    def is_known(self, case: Case, family: Sequence[Case], fails_unchanged: bool) -> bool:
        """Whether the baseline had this leak. `family` are the cases of its kind.

        `fails_unchanged`: it is over its limit, though no rise since the baseline is shown. If the
        baseline leaked overall, cleared few of the family and left this case open, the case is
        taken to have leaked there. Otherwise a model that leaks everywhere would fail against
        itself, for a work that happened to fall short.
        """
        if self.leaked_before(case):
            return True
        if not fails_unchanged or self._cleared(case) or not self.leaked_before(Case("model")):
            return False
        return 2 * sum(map(self._cleared, family)) < len(family)

    def _cleared(self, case: Case) -> bool:
        earlier = self.earlier(case)
        return earlier is None or earlier.status == "pass"

    def since_baseline(
        self, verdict: Verdict, known: bool, paired: Verdict | None, comparable: bool
    ) -> Verdict:
        """`verdict` is by the limit alone. `paired` is None where another case has that test."""
        if verdict.status == "fail" and not known:
            return verdict
        if paired:
            message = f"{verdict.message} {paired.message}"
            paired = replace(paired, message=message, advice=verdict.advice)
        if paired and paired.status == "fail":
            # Past its limit the cause stays a leak, so that a later run knows of it.
            return replace(paired, cause="leak" if verdict.status == "fail" else "rise")
        if known and verdict.status != "pass":
            if self.settings.known_leaks == "fail":
                return replace(verdict, cause="known leak")
            if paired and paired.blocks:
                return replace(paired, cause="known leak")
            return verdict.excused("known from the baseline", "known leak")
        if paired:
            return paired
        return verdict.excused("left to the regression test") if comparable else verdict
