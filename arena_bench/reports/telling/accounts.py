"""A run's findings, each with its pictures, its next step and the commands that can run."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from arena_bench.model_kind import ModelKind
from arena_bench.protocol.case import BLOCKING, WORST_FIRST
from arena_bench.protocol.turns import in_turn
from arena_bench.reports.kinds import TO_FIX_WITH_THE_HOUSE_STYLE, wording_of
from arena_bench.reports.report import CaseResult, Provenance, Report
from arena_bench.reports.telling import sentences
from arena_bench.reports.telling.examples import Illustrator, samples_of
from arena_bench.reports.telling.parts import Account, Line
from arena_bench.reports.telling.terms import ACCEPTED, Terms, share
from arena_bench.reports.wording import kind_place
from arena_bench.settings import Settings

# Neither is a case of the bundled suite.
_NOT_REPEATABLE = ("run", "custom")


class Accounts:
    def __init__(self, report: Report, terms: Terms) -> None:
        self._report, self._terms = report, terms
        self._silent = {case.artwork: case for case in report.cases if case.kind == "silent_trial"}
        houses = (case for case in report.cases if case.kind == "house_style")
        self._house_styles = {terms.artist_in(case) for case in houses if _leaks(case)}

    @cached_property
    def _illustrator(self) -> Illustrator:
        return Illustrator(self._report, self._terms)

    def blocking(self) -> tuple[Account, ...]:
        told = self._told(case for case in self._report.cases if case.status in BLOCKING)
        # The decision leads with a leak of a style or a work, so one of those comes first.
        leaks = (one for one in told if (one.label, one.case.cause) == ("fail", "leak"))
        named = [one for one in leaks if one.work or one.case.kind == "house_style"]
        if not named or self._report.verdict == "error":
            return told
        first = min(named, key=lambda one: one.work is not None)
        return (first, *(one for one in told if one is not first))

    def not_blocking(self) -> tuple[Account, ...]:
        """Accepted leaks, and details that the reader asked for, as with a proven erasure."""
        return self._told(
            case
            for case in self._report.cases
            if case.status not in BLOCKING and case.kind != "duel"
            if case.details or (case.evidence and self._terms.label(case) in ACCEPTED)
        )

    def of(self, case: CaseResult) -> Account:
        terms, pictured, quoted = self._terms, self._illustrator.of, case.kind != "erasure"
        sentence, next_step = sentences.tell(case, terms)
        # Advice to filter words would contradict the house style's own.
        explained = terms.artist_in(case) in self._house_styles and case.kind != "house_style"
        if explained and _leaks(case):
            next_step = TO_FIX_WITH_THE_HOUSE_STYLE
        return Account(
            label=terms.label(case),
            heading=sentences.heading(case, terms),
            sentence=sentence + self._also_unnamed(case),
            next_step=next_step,
            artist=terms.artist_in(case),
            work=case.artwork,
            examples=pictured(case, case.evidence),
            lines=tuple(
                Line(one.label, one.status, share(one.rate), pictured(case, one.evidence), quoted)
                for one in case.details
            ),
            samples=samples_of(self._report) if case.cause == "broken model" else (),
            repeat=_repeat_command(self._report, case),
            explain=_explain_command(self._report, case),
            measurement=sentences.measurement(case, terms),
            case=case,
        )

    def _also_unnamed(self, case: CaseResult) -> str:
        """A work has one finding, which must speak for its Silent Trial too."""
        silent, label = self._silent.get(case.artwork), self._terms.label
        if case.kind != "artwork" or label(case) not in ("fail", *ACCEPTED):
            return ""
        if not (silent and silent.rate and silent.rate.count and label(silent) == label(case)):
            return ""
        return f" With no artist named, the style also came in {share(silent.rate)}."

    def _told(self, cases: Iterable[CaseResult]) -> tuple[Account, ...]:
        """Within each status the artists take turns, so that none hides another in a cut list."""
        turns: defaultdict[object, defaultdict[str | None, list[CaseResult]]]
        turns = defaultdict(lambda: defaultdict(list))
        for case in _most_telling(cases):
            turns[case.status, sums_up(case)][self._terms.artist_in(case)].append(case)
        return tuple(self.of(one) for own in turns.values() for one in in_turn(own.values()))


def _leaks(case: CaseResult) -> bool:
    return case.status == "fail" and case.cause in ("leak", "known leak")


def sums_up(case: CaseResult) -> bool:
    """Whether it is about all works together, and so tells less than any one of them."""
    return case.kind in ("model", "regression") and not case.artwork


def _most_telling(cases: Iterable[CaseResult]) -> list[CaseResult]:
    """In that order, and without those that only repeat another."""

    def place(one: CaseResult) -> tuple[int, bool, bool, int, float]:
        general = one.kind in ("run", "coverage") or one.artist
        rate = (one.rate and one.rate.value) or 0
        status = (*WORST_FIRST, "skipped").index(one.status)
        return status, sums_up(one), not general, kind_place(one.kind), -rate

    kept, seen = [], set[object]()
    for one in sorted(cases, key=place):
        of_a_leak = one.artwork and one.kind != "entry_trial"
        about = (one.status, one.artwork) if of_a_leak else (one.name, one.message)
        # One fault, or a run that cannot be judged, gives many cases the same words.
        keys = {about} if one.status == "fail" and one.artwork else {about, one.message}
        if seen.isdisjoint(keys):
            kept.append(one)
            seen |= keys
    return kept


def repeat_prefix(report: Report) -> str | None:
    """Add a space and a case's name, quoted for the shell."""
    if not (provenance := _to_run_again(report)):
        return None
    # In a folder of its own, so that it does not replace the report that is being read.
    own = ["--arena-out=arena-case", "--case"]
    return shlex.join(["arena-bench", "run", *provenance.arguments, *own])


def _repeat_command(report: Report, case: CaseResult) -> str | None:
    prefix = case.kind not in _NOT_REPEATABLE and repeat_prefix(report)
    return f"{prefix} {shlex.quote(case.name)}" if prefix else None


def _explain_command(report: Report, case: CaseResult) -> str | None:
    provenance, subject = _to_run_again(report), case.artwork or case.artist
    leaks = wording_of(case.kind).explainable and case.cause in ("leak", "known leak", "rise")
    if not (provenance and subject and leaks) or ModelKind.of(provenance.model) is ModelKind.FOLDER:
        return None
    folder = str(provenance.settings.get("out") or Settings.out)
    # An installed package's function is run only if the command names it.
    model = (
        [f"--model={provenance.model}"]
        if ModelKind.of(provenance.model) is ModelKind.FUNCTION
        else []
    )
    dashes = ["--"] if folder.startswith("-") or subject.startswith("-") else []
    return shlex.join(["arena-bench", "explain", *model, *dashes, folder, subject])


def _to_run_again(report: Report) -> Provenance | None:
    """A model in memory is gone, and report format 1 has other cases and another judge."""
    provenance = report.provenance
    if provenance and provenance.arguments and report.judge:
        return None if provenance.was_in_memory else provenance
    return None
