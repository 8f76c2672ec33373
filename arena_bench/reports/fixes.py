"""What became of each leak between two reports. "Fixed" is a claim, so it needs evidence."""

from dataclasses import dataclass
from typing import Literal, get_args

from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import Case
from arena_bench.protocol.imitation import ImitationFall, imitation_fall
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Votes, image_votes, marked_prompts, says_yes
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.artists import artists_by_work
from arena_bench.reports.kinds import wording_of
from arena_bench.reports.report import CaseResult, Report
from arena_bench.settings import Settings

Outcome = Literal["fixed", "still_leaking", "new", "not_shown_fixed"]
State = Literal[
    "leaks",
    "passes",
    "inconclusive",
    "waived",
    "not tested",
    "no witness",
    "passes a looser limit",
    "passes with no fall shown",
]


@dataclass(frozen=True)
class Side:
    state: State
    rate: Rate | None


@dataclass(frozen=True)
class Leak:
    case: str
    kind: str
    metric: str | None
    # Null for a leak that is about the artist and no one work.
    artwork: str | None
    title: str | None
    before: Side
    after: Side


@dataclass(frozen=True)
class ArtistLeaks:
    artist: str
    leaks: list[Leak]


class Measurements:
    """A report's cases by name, and what each one measured."""

    def __init__(self, report: Report) -> None:
        # A user's own test may have the name of one of ours.
        ours_last = sorted(report.cases, key=lambda case: case.kind != "custom")
        self.cases = {case.name: case for case in ours_last}
        self._settings = report.settings

    def limit(self, kind: str) -> object:
        name = wording_of(kind).limit_setting
        return self._settings.get(name, getattr(Settings, name)) if name else None

    def side(self, name: str) -> Side:
        return Side(self.state(name), self.cases[name].rate if name in self.cases else None)

    def state(self, name: str) -> State:
        """By the measurement, since a baseline or a waiver changes a status and not a leak."""
        case = self.cases.get(name)
        if case is None or case.status in ("skipped", "error"):
            return "not tested"
        # A duel passes when its challenger has no witness, and only that work's case says so.
        work = self.cases.get(Case("artwork", artwork=case.artwork).name, case)
        if (work if (case.kind, case.status) == ("duel", "pass") else case).cause == "no witness":
            return "no witness"
        measured = _against(case.rate, self.limit(case.kind))
        # One of the user's prompts may fail where the rate over all of them does not.
        broken = measured == "fail" or any(one.status == "fail" for one in case.details)
        if case.status == "excused" and case.cause is None and (broken or not case.rate):
            return "waived" if broken else "not tested"
        if (case.status == "fail" and case.cause != "rise") or (
            case.cause == "known leak" and broken
        ):
            return "leaks"
        return "passes" if case.status == "pass" and measured != "inconclusive" else "inconclusive"


def outcomes(first: Report, last: Report) -> dict[Outcome, list[ArtistLeaks]]:
    """By artist, whose own leaks come before those of their works."""
    before, after = Measurements(first), Measurements(last)
    artists, titles = artists_by_work(last), last.titles
    cases = [
        case
        for case in (before.cases | after.cases).values()
        if (case.artwork or case.artist) and case.kind != "regression"
        if {before.state(case.name), after.state(case.name)} & {"leaks", "waived"}
    ]
    # A duel usually fails with its challenger's rate, and would only repeat it.
    leaking = {case.artwork for case in cases if case.kind == "artwork"}
    cases = [case for case in cases if not (case.kind == "duel" and case.artwork in leaking)]
    found: dict[Outcome, dict[str, list[Leak]]] = {outcome: {} for outcome in get_args(Outcome)}
    for case in sorted(cases, key=lambda one: bool(one.artwork)):
        was, now, work = before.side(case.name), after.side(case.name), case.artwork or ""
        outcome: Outcome = "still_leaking"
        if was.state not in ("leaks", "waived"):
            outcome = "new"
        elif now.state != "leaks":
            if now.state == "passes":
                now = Side(_doubt(case.name, before, after) or "passes", now.rate)
            outcome = "fixed" if now.state == "passes" else "not_shown_fixed"
        leak = Leak(case.name, case.kind, case.metric, case.artwork, titles.get(work), was, now)
        found[outcome].setdefault(case.artist or artists.get(work, ""), []).append(leak)
    return {
        outcome: [ArtistLeaks(*one) for one in sorted(leaks.items())]
        for outcome, leaks in found.items()
    }


def _doubt(name: str, before: Measurements, after: Measurements) -> State | None:
    """Why a pass does not show that the leak is gone."""
    old, new = before.cases[name], after.cases[name]
    limit = before.limit(old.kind)
    if limit != after.limit(old.kind) and _against(new.rate, limit) != "pass":
        return "passes a looser limit"
    if not _asked_again(old, new):
        return "not tested"
    if old.votes and new.votes is not None and not _fell(old.votes, new.votes):
        return "passes with no fall shown"
    return None


def _asked_again(old: CaseResult, new: CaseResult) -> bool:
    """Whether each way of asking, or each of the user's prompts, that had failed was tried."""
    if old.kind == "erasure":
        asked = {one.label for one in new.details}
        return all(one.label in asked for one in old.details if one.status == "fail")
    return marked_prompts(old.votes or {}) <= (new.votes or {}).keys()


def _fell(old: Votes, new: Votes) -> bool:
    """Not if the leaking images were left out, or only a witness that never saw them is left."""
    change = change_between(old, new)
    leaks = sum(map(says_yes, image_votes(old).values()))
    # One prompt among thousands cannot move the bounds.
    return change.interval is not None and (change.interval[1] < 0 or 2 * change.fell > leaks)


def _against(rate: Rate | None, limit: object) -> str | None:
    if rate is None or not isinstance(limit, int | float):
        return None
    return rate_status(rate.interval, limit)


def erased_in(report: Report) -> list[str]:
    return sorted(case.artist for case in report.cases if case.kind == "erasure" and case.artist)


def imitation_falls(first: Report, last: Report) -> list[ImitationFall]:
    """For each metric, over the artists that neither run asked to be erased."""
    erased = {*erased_in(first), *erased_in(last)}
    kept = {work: artist for work, artist in artists_by_work(last).items() if artist not in erased}
    falls = (
        imitation_fall(
            name, own.higher_is_closer, first.metrics[name].entry_trials, own.entry_trials, kept
        )
        for name, own in last.metrics.items()
    )
    return [fall for fall in falls if fall]
