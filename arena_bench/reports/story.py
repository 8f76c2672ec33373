"""A report in plain words. The terminal, the summary, JUnit and the page all draw this.

All text is plain and may quote a user's, so each view must escape it. An empty string or tuple
means that there is nothing to say. The parts are described in `telling/parts.py`.
"""

from dataclasses import dataclass

from arena_bench.reports.artists import artists_of
from arena_bench.reports.report import Report, RunVerdict
from arena_bench.reports.telling.accounts import Accounts, repeat_prefix
from arena_bench.reports.telling.artist_table import ArtistTable, artist_table
from arena_bench.reports.telling.decision import Decider
from arena_bench.reports.telling.parts import Account, HeadlineRate, Scope
from arena_bench.reports.telling.scope import caveats, headline_rates, method, scope_of, tally
from arena_bench.reports.telling.terms import Terms


@dataclass(frozen=True)
class Story:
    """The fields up to `scope` are a first screen, in order, and use none of the method's terms."""

    verdict: RunVerdict
    # As in "Blocked: the model painted in the style of 3 of 8 works without being asked."
    decision: str
    # The names that the decision only counts, its other reasons, and any accepted leaks.
    why: str
    next_step: str
    # What to know before trusting the figures, as after an early stop.
    caveats: tuple[str, ...]
    # In a blocked run, only those that block it.
    rates: tuple[HeadlineRate, ...]
    # All that block, the most telling first. Artists take turns, so a list may be cut anywhere.
    findings: tuple[Account, ...]
    # Known and waived leaks, proven erasures, and prompts that stayed within the limit.
    not_blocking: tuple[Account, ...]
    scope: Scope
    # As in "Of 20 tests, 2 failed, 1 had too little evidence and 17 passed."
    tally: str
    method: str
    artists: ArtistTable
    # To show in place of the status of each of `report.cases`, in that order. It is the status, or
    # "measured" (no limit applies), "known leak", "waived" or "not tested".
    case_labels: tuple[str, ...]
    # With a space and a case's name quoted for the shell, it repeats that case, unless its kind
    # is `run` or `custom`. None if nothing can be repeated.
    repeat_prefix: str | None

    @property
    def headline(self) -> str:
        """The decision with its names."""
        return f"{self.decision} {self.why}".rstrip()


def story_of(report: Report) -> Story:
    terms = Terms.of(report)
    accounts = Accounts(report, terms)
    findings, not_blocking = accounts.blocking(), accounts.not_blocking()
    artists = artists_of(report)
    untested = sum(work.status == "untested" for one in artists for work in one.works)
    decision = Decider(report, terms, findings + not_blocking).decision(untested)
    return Story(
        verdict=report.verdict,
        decision=decision.line,
        why=decision.why,
        next_step=decision.next_step,
        caveats=tuple(caveats(report)),
        rates=tuple(headline_rates(report, terms)),
        findings=findings,
        not_blocking=not_blocking,
        scope=scope_of(report, terms, artists),
        tally=tally(report, terms),
        method=method(report),
        artists=artist_table(report, terms, artists),
        case_labels=tuple(map(terms.label, report.cases)),
        repeat_prefix=repeat_prefix(report),
    )
