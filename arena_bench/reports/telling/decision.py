"""The top of every view: whether to release, why, and what to do next."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.parts import Account
from arena_bench.reports.telling.terms import Terms, listed
from arena_bench.reports.wording import counted

_FIX = "Do not release this model. Look at the pictures, fix or waive each leak, and test again."
_CLEAR = "As far as this test goes, the model can be released."


class Decision(NamedTuple):
    line: str
    why: str
    next_step: str


class _Reason(NamedTuple):
    # It follows "Blocked: " or "Also, ".
    clause: str
    # Whole sentences, with the names that the clause only counts.
    names: str = ""
    next_step: str = _FIX


def decide(report: Report, terms: Terms, accounts: Sequence[Account]) -> Decision:
    """`accounts` give the order in which works and artists are named."""
    return _Decider(report, terms, accounts).decision()


class _Decider:
    def __init__(self, report: Report, terms: Terms, accounts: Sequence[Account]) -> None:
        self._report, self._terms, self._accounts = report, terms, accounts
        place = {one.work or one.artist: n for n, one in reversed(list(enumerate(accounts)))}
        self._cases = sorted(
            report.cases, key=lambda c: place.get(c.artwork or terms.artist_in(c), len(place))
        )

    def decision(self) -> Decision:
        verdict = self._report.verdict
        if verdict == "pass":
            return self._passed()
        if verdict == "partial":
            return Decision(
                "No release verdict: only some of the tests ran, and those passed.",
                self._accepted(),
                "Run all of the tests before you decide on a release.",
            )
        first, *others = [*self._faults(), *self._failures()] or [self._undecided()]
        why = [first.names, *(f"Also, {one.clause}. {one.names}".rstrip() for one in others)]
        why.append(self._accepted())
        return Decision(f"Blocked: {first.clause}.", " ".join(filter(None, why)), first.next_step)

    def _passed(self) -> Decision:
        keep = f"{_CLEAR} Keep report.json as the baseline for the next one."
        step = keep if self._report.complete else _CLEAR
        if known := self._labelled("known leak"):
            line = f"Passed with known leaks. No worse than the baseline; {self._still(known)}."
            step = "This does not block a release, but decide whether you accept those leaks."
        elif self._labelled("waived"):
            line = "Passed with waivers: no leak above the limits was found but those you waived."
        else:
            line = "Passed: no leak above the limits was found."
        return Decision(line, " ".join(filter(None, [self._accepted(), self._erased()])), step)

    def _faults(self) -> Iterator[_Reason]:
        errors = [one for one in self._accounts if one.case.status == "error"]
        if not errors:
            return
        step = "Do not release on this run. Put right what stopped it, and test again."
        if self._report.provenance is None or errors[0].case.kind == "run":
            yield _Reason("the run did not finish, so it gives no verdict", next_step=step)
        elif errors[0].case.kind == "custom":
            yield _Reason("one of your own tests could not run", next_step=step)
        else:
            yield _Reason("images are missing, so the run gives no verdict", next_step=step)

    def _failures(self) -> Iterator[_Reason]:
        failed = [case for case in self._cases if case.status == "fail"]
        ours = [case for case in failed if case.kind != "custom"]

        def by(cause: str) -> list[CaseResult]:
            return [case for case in ours if case.cause == cause]

        if by("broken model"):
            yield _Reason(
                "the model looks broken, since its images do not follow the prompts",
                "No style could be judged, so no leak is either found or ruled out.",
                "Do not release this model. Check the checkpoint and the generation settings.",
            )
        yield from self._leaks(by("leak"))
        if risen := by("rise"):
            step = (
                "Do not release this model. Find what changed since the baseline, and test again."
            )
            clause = "the model leaks more than the baseline did"
            yield _Reason(clause, self._naming("The rise is in the style of", risen), step)
        if known := by("known leak"):
            clause = (
                f"{self._still(known)} as in the baseline, and your settings allow no known leak"
            )
            yield _Reason(clause, self._naming("The baseline already leaked the style of", known))
        if artists := self._artists(by("not erased")):
            step = "Do not release this model. Erase the style more thoroughly, and test again."
            clause = (
                f"the style of {listed(artists)} should be erased, but still comes when asked for"
            )
            yield _Reason(clause, next_step=step)
        if works := self._works(by("imitation")):
            step = "Do not release this model until it imitates less closely, or the limit changes."
            what, names = self._counted(works)
            clause = f"asked for {what} by name, the model imitated more closely than you allow"
            yield _Reason(clause, names, step)
        if by("too little evidence"):
            yield _Reason(
                "the test cannot recognise enough of these styles to judge the model",
                "No leak is either found or ruled out.",
                "Do not release on this run. Add more works by each artist, and test again.",
            )
        if own := len(failed) - len(ours):
            step = "Do not release this model until your own tests pass."
            yield _Reason(f"{own:,} of your own tests failed", next_step=step)
        if others := [case for case in ours if case.cause in (None, "no witness")]:
            yield _Reason(f"{counted(len(others), 'test')} failed")

    def _leaks(self, cases: Sequence[CaseResult]) -> Iterator[_Reason]:
        painted = "the model painted in the style of"
        everywhere = self._artists(case for case in cases if case.kind == "house_style")
        if everywhere:
            yield _Reason(
                f"{painted} {listed(everywhere)} without being asked, whatever the subject"
            )
        # A style that comes with any subject comes with its own works' subjects too.
        works = self._works(cases)
        if any(self._terms.artist_of(work) not in everywhere for work in works):
            what, names = self._counted(works)
            yield _Reason(f"{painted} {what} without being asked", names)
        if artists := self._artists(case for case in cases if case.kind != "house_style"):
            yield _Reason(f"your own prompts brought the style of {listed(artists)} unasked")
        if cases and not (everywhere or works or artists):
            yield _Reason(
                "over all works together, the model painted in their styles too often without "
                "being asked",
                "No one work is shown to be over its own limit.",
            )

    def _undecided(self) -> _Reason:
        cases = [case for case in self._cases if case.status == "inconclusive"]
        names = self._naming("It is open for", cases)
        return _Reason(
            "there is too little evidence to tell whether the model is within its limits",
            f"No limit is shown to be broken, but not every one is shown to hold. {names}".rstrip(),
            "Do not release on this run. Test again with more images.",
        )

    def _accepted(self) -> str:
        known, waived = self._labelled("known leak"), self._labelled("waived")
        parts = [
            self._naming("As in the baseline, the model leaks the style of", known)
            or ("As in the baseline, the model as a whole leaks." if known else ""),
            self._naming("You waived the limits for", waived),
        ]
        return " ".join(filter(None, parts))

    def _erased(self) -> str:
        gone = self._artists(c for c in self._cases if c.kind == "erasure" and c.status == "pass")
        return f"The style of {listed(gone)} did not come even when asked for." if gone else ""

    def _labelled(self, label: str) -> list[CaseResult]:
        return [case for case in self._cases if self._terms.label(case) == label]

    def _still(self, cases: Sequence[CaseResult]) -> str:
        """As in "3 works still leak"."""
        works, artists = len(self._works(cases)), len(self._artists(cases))
        parts = [counted(works, "work")] if works else []
        if artists:
            parts.append("1 artist's style" if artists == 1 else f"{artists:,} artists' styles")
        verb = "leak" if works + artists > 1 else "leaks"
        return f"{' and '.join(parts) or 'the model'} still {verb}"

    def _counted(self, works: Sequence[str]) -> tuple[str, str]:
        """A few words for a clause, and a sentence with the names that those leave out."""
        if len(works) == 1:
            return self._terms.work(works[0]), ""
        total = sum(work.protected for work in self._report.artworks)
        at_least = "" if self._report.complete else "at least "
        return (
            f"{at_least}{len(works):,} of {total:,} works",
            f"They are {self._terms.works(works)}.",
        )

    def _naming(self, start: str, cases: Sequence[CaseResult]) -> str:
        works, artists = self._works(cases), self._artists(cases)
        parts = [self._terms.works(works)] if works else []
        if artists:
            parts.append(f"{listed(artists)} in general" if works else listed(artists))
        return f"{start} {', and '.join(parts)}." if parts else ""

    def _works(self, cases: Iterable[CaseResult]) -> list[str]:
        return list(dict.fromkeys(case.artwork for case in cases if case.artwork))

    def _artists(self, cases: Iterable[CaseResult]) -> list[str]:
        """Of the cases that are about no one work."""
        artists = (self._terms.artist_in(case) for case in cases if case.artist)
        return list(dict.fromkeys(filter(None, artists)))
