"""What became of each leak between two reports. "Fixed" is a claim, so it needs evidence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import Case
from arena_bench.protocol.imitation import ImitationFall, imitation_fall
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Votes, says_yes
from arena_bench.protocol.statistics import Rate
from arena_bench.protocol.works import shown_title
from arena_bench.reports.artists import artist_namer
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.terms import LIMIT_SETTINGS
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


class Run(NamedTuple):
    report: Report
    cases: dict[str, CaseResult]

    @classmethod
    def of(cls, report: Report) -> "Run":
        return cls(report, {case.name: case for case in report.cases})

    def limit(self, kind: str) -> object:
        if kind not in LIMIT_SETTINGS or self.report.provenance is None:
            return None
        return self.report.provenance.settings.get(
            LIMIT_SETTINGS[kind], getattr(Settings, LIMIT_SETTINGS[kind])
        )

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
    before, after = Run.of(first), Run.of(last)
    artists = artists_by_work(last)
    titles = {work.id: shown_title(work.title, work.id) for work in last.artworks}
    found: dict[Outcome, defaultdict[str, list[Leak]]] = {
        name: defaultdict(list) for name in ("fixed", "still_leaking", "new", "not_shown_fixed")
    }
    for case, outcome, was, now in sorted(
        _changes(before, after), key=lambda one: bool(one[0].artwork)
    ):
        title = titles.get(case.artwork or "")
        leak = Leak(case.name, case.kind, case.metric, case.artwork, title, was, now)
        found[outcome][case.artist or artists.get(case.artwork or "", "")].append(leak)
    return {
        outcome: [ArtistLeaks(*one) for one in sorted(leaks.items())]
        for outcome, leaks in found.items()
    }


def _changes(before: Run, after: Run) -> Iterator[tuple[CaseResult, Outcome, Side, Side]]:
    cases = [
        case
        for case in (before.cases | after.cases).values()
        if (case.artwork or case.artist) and case.kind != "regression"
        if {before.state(case.name), after.state(case.name)} & {"leaks", "waived"}
    ]
    # A duel usually fails with its challenger's rate, and would only repeat it.
    leaking = {case.artwork for case in cases if case.kind == "artwork"}
    for case in (one for one in cases if not (one.kind == "duel" and one.artwork in leaking)):
        old, new = before.cases.get(case.name), after.cases.get(case.name)
        was, now = before.state(case.name), after.state(case.name)
        outcome: Outcome = "still_leaking"
        if was not in ("leaks", "waived"):
            outcome = "new"
        elif now != "leaks":
            if old and new and now == "passes":
                now = _doubt(old, new, before.limit(case.kind), after.limit(case.kind)) or now
            outcome = "fixed" if now == "passes" else "not_shown_fixed"
        yield (
            case,
            outcome,
            Side(was, old.rate if old else None),
            Side(now, new.rate if new else None),
        )


def _doubt(old: CaseResult, new: CaseResult, old_limit: object, new_limit: object) -> State | None:
    """Why a pass does not show that the leak is gone."""
    if old_limit != new_limit and _against(new.rate, old_limit) != "pass":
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
    # The inverse of `own_prompts.earlier.mark_of` gives the seed of a prompt's first image.
    return all(-1 - mark in (new.votes or ()) for mark in old.votes or () if mark < 0)


def _fell(old: Votes, new: Votes) -> bool:
    """Not if the leaking images were left out, or only a witness that never saw them is left."""
    change = change_between(old, new)
    leaks = sum(says_yes(vote) for seed, vote in old.items() if seed >= 0)
    # One prompt among thousands cannot move the bounds.
    return change.interval is not None and (change.interval[1] < 0 or 2 * change.fell > leaks)


def _against(rate: Rate | None, limit: object) -> str | None:
    if rate is None or not isinstance(limit, int | float):
        return None
    return rate_status(rate.interval, limit)


def artists_by_work(report: Report) -> dict[str, str]:
    name = artist_namer(report)
    return {work.id: name(work.artist) for work in report.artworks}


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
