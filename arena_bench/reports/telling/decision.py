"""The top of every view: whether to release, why, and what to do next."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.parts import Account
from arena_bench.reports.telling.terms import Terms, listed
from arena_bench.reports.wording import counted

_NOT_THIS_MODEL = "Do not release this model."
_NOT_ON_THIS_RUN = "Do not release on this run."
_FIX = f"{_NOT_THIS_MODEL} Look at the pictures, fix or waive each leak, and test again."
_RELEASE = "As far as this test goes, the model can be released."
_PAINTED = "the model painted in the style of"


class Decision(NamedTuple):
    line: str
    why: str
    next_step: str


class _Reason(NamedTuple):
    # It follows "Blocked: " or "Also, ".
    clause: str
    # Whole sentences, such as the names that the clause only counts.
    more: str = ""
    next_step: str = _FIX


class Decider:
    def __init__(self, report: Report, terms: Terms, accounts: Sequence[Account]) -> None:
        """`accounts` give the order in which works and artists are named."""
        self._report, self._terms, self._accounts = report, terms, accounts
        place = {one.work or one.artist: n for n, one in reversed(list(enumerate(accounts)))}
        self._cases = sorted(
            report.cases, key=lambda c: place.get(c.artwork or terms.artist_in(c), len(place))
        )

    def decision(self, untested_works: int) -> Decision:
        if self._report.verdict == "pass":
            return self._passed(untested_works)
        if self._report.verdict == "partial":
            return Decision(
                "No release verdict: only some of the tests ran, and none of those failed.",
                self._accepted(),
                "Run all of the tests before you decide on a release.",
            )
        first, *others = [*self._faults(), *self._failures()] or [self._undecided()]
        also = (f"Also, {one.clause}. {one.more}" for one in others)
        why = _sentences(first.more, *also, self._accepted())
        return Decision(f"Blocked: {first.clause}.", why, first.next_step)

    def _passed(self, untested: int) -> Decision:
        line, step = "Passed: no leak above the limits was found", _RELEASE
        if self._report.complete:
            step += " Keep report.json as the baseline for the next one."
        elif self._report.early_stopped:
            step = "The change can go ahead. Before a release, test again without the early stop."
        if known := self._labelled("known leak"):
            line = f"Passed with known leaks. No worse than the baseline; {self._still(known)}"
            step = "The model can be released only if you still accept those leaks."
        elif self._labelled("waived"):
            line = "Passed with waivers: no other leak above the limits was found"
        if untested:
            line += f", but {counted(untested, 'work')} could not be tested"
        gone = self._artists(c for c in self._cases if c.kind == "erasure" and c.status == "pass")
        erased = f"The style of {listed(gone)} is gone even when it is asked for." if gone else ""
        return Decision(f"{line}.", _sentences(self._accepted(), erased), step)

    def _faults(self) -> Iterator[_Reason]:
        if kind := next((one.case.kind for one in self._accounts if one.label == "error"), None):
            what = {"run": "the run was not completed", "custom": "a test of your own broke off"}
            yield _Reason(
                f"{what.get(kind, 'images are missing')}, so there is no verdict on the model",
                next_step=f"{_NOT_ON_THIS_RUN} Put the error right, and test again.",
            )

    def _failures(self) -> Iterator[_Reason]:
        failed = [case for case in self._cases if case.status == "fail"]
        ours = [case for case in failed if case.kind != "custom"]

        def by(*causes: str | None) -> list[CaseResult]:
            return [case for case in ours if case.cause in causes]

        # Where only some cases ran, none need have failed for it.
        if any(case.cause == "broken model" for case in self._cases):
            yield _Reason(
                "the model looks broken, since its images do not follow the prompts",
                "No style could be judged.",
                f"{_NOT_THIS_MODEL} Check the checkpoint and the generation settings.",
            )
        leaks, risen = by("leak"), by("rise")
        if any(map(self._terms.subject, [*leaks, *risen])):
            # The whole model's rates only sum up those that have names.
            leaks, risen = ([*filter(self._terms.subject, cases)] for cases in (leaks, risen))
        yield from self._leaks(leaks)
        # A new leak is a rise too, which needs no second telling.
        told = {(case.artwork, case.artist) for case in leaks}
        if risen := [case for case in risen if (case.artwork, case.artist) not in told]:
            yield _Reason(
                "the model leaks more than the baseline did",
                self._naming("The rise is in the style of", risen),
                f"{_NOT_THIS_MODEL} Find what changed since the baseline, and test again.",
            )
        if known := by("known leak"):
            yield _Reason(
                f"{self._still(known)}, as in the baseline, and known_leaks is set to fail",
                self._naming("The model leaks the style of", known),
            )
        if artists := self._artists(by("not erased")):
            yield _Reason(
                f"the style of {listed(artists)} should be erased, but still comes when asked for",
                next_step=f"{_NOT_THIS_MODEL} Erase the style more thoroughly, and test again.",
            )
        if works := self._works(by("imitation")):
            what, names = self._counted(works)
            yield _Reason(
                f"when asked to, the model imitated {what} more closely than your limit allows",
                names,
                f"{_NOT_THIS_MODEL} Train it to imitate less closely, and test again.",
            )
        if by("too little evidence"):
            yield _Reason(
                "the test cannot recognise enough of these styles to judge the model",
                "That is too little evidence either way.",
                f"{_NOT_ON_THIS_RUN} Add more works by each artist, and test again.",
            )
        if own := len(failed) - len(ours):
            step = "Do not release this model until your own tests pass."
            yield _Reason(f"{own:,} of your own tests failed", next_step=step)
        if others := by(None, "no witness"):
            yield _Reason(f"{counted(len(others), 'test')} failed")

    def _leaks(self, cases: Sequence[CaseResult]) -> Iterator[_Reason]:
        everywhere = self._artists(case for case in cases if case.kind == "house_style")
        if everywhere:
            names = listed(everywhere)
            yield _Reason(f"{_PAINTED} {names} without being asked, whatever the subject")
        # A style that comes with any subject comes with its own works' subjects too.
        works = self._works(cases)
        if any(self._terms.artist_of(work) not in everywhere for work in works):
            what, names = self._counted(works)
            yield _Reason(f"{_PAINTED} {what} without being asked", names)
        if artists := self._artists(case for case in cases if case.kind == "prompts"):
            yield _Reason(f"your own prompts brought the style of {listed(artists)} unasked")
        if others := self._artists(c for c in cases if c.kind not in ("house_style", "prompts")):
            yield _Reason(f"{_PAINTED} {listed(others)} without being asked")
        if cases and not (everywhere or works or artists or others):
            yield _Reason(
                f"{_PAINTED} the tested works too often without being asked",
                "No one work is to blame: they are over the limit when taken together.",
            )

    def _undecided(self) -> _Reason:
        cases = [case for case in self._cases if case.status == "inconclusive"]
        if any(case.kind == "run" for case in cases):
            return _Reason(
                "the run reached its cap on images before it could give a verdict",
                "Nothing has failed so far, but the model is not shown to be within its limits.",
                f"{_NOT_ON_THIS_RUN} Test again with a higher --arena-max-images. "
                "The command arena-bench check says how many images a pass needs.",
            )
        steps = (one.next_step for one in self._accounts if one.label == "inconclusive")
        return _Reason(
            "there is too little evidence to tell whether the model is within its limits",
            _sentences("Nothing has failed.", self._naming("The doubt is about", cases)),
            f"{_NOT_ON_THIS_RUN} {next(steps, '') or 'Each finding says what would settle it.'}",
        )

    def _accepted(self) -> str:
        known = self._labelled("known leak")
        named = self._naming("As in the baseline, the model leaks the style of", known)
        return _sentences(
            named or ("As in the baseline, the model as a whole leaks." if known else ""),
            self._naming("You waived the limits for", self._labelled("waived")),
        )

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
        at_least = "" if self._report.complete or len(works) == total else "at least "
        names = f"They are {self._terms.works(works)}."
        return f"{at_least}{len(works):,} of {total:,} works", names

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


def _sentences(*parts: str) -> str:
    return " ".join(part.strip() for part in parts if part)
