"""Asks for images only until the run's verdict is settled. It only chooses their order.

A failure is always exact: the images left could not undo it. A pass may rest on a sequential
test. It is wrong only if a rate that would not have passed is let through, so the chance of
that is the one test's, however many rates there are.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.evidence import MissingDataError
from arena_bench.protocol.exhibits import exhibits_of
from arena_bench.protocol.figures import percent
from arena_bench.protocol.kind import needs_ahead
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.rate_kind import RateKind, distinct
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.sequential import SequentialPass, fewest_that_fail, most_that_pass

_SMALLEST_STEP = 2
_STEPS_A_RATE = 100
# The kinds whose verdict is that of one rate, which a part of its images can settle.
_SEQUENTIAL = ("silent_trial", "artwork", "model", "house_style")
# These are judged at their own point, where they can block. Any other kind is judged in full.
_PLACED = ("entry_trial", "coverage", "duel")


class _BlockedError(Exception):
    """A case has failed for good, so nothing more is needed."""


class _OpenRate:
    """A rate whose scenes are known, and partly rendered."""

    def __init__(self, referee: Referee, kind: RateKind, case: Case, at_hand: set[Scene]) -> None:
        self.case = case
        self._judge, self._kind, settings = referee.judge, kind, referee.plan.settings
        scenes = kind.counted(referee, case)
        self._total, self._limit = len(scenes), kind.limit(settings).rate
        self._calls = self._judge.calls([one for one in scenes if one in at_hand], case.artist)
        # One order for every rate, so that they draw the same images.
        self._rest = sorted(
            (one for one in scenes if one not in at_hand),
            key=lambda one: seed_for(settings.seed, "early stop", one.shot.seed),
        )
        known = [call.leaked for call in self._calls]
        allowed = most_that_pass(self._total, self._limit) - sum(known)
        self._test = SequentialPass(len(self._rest), allowed, known)
        self._certain_failure = fewest_that_fail(self._total, self._limit)

    @property
    def upcoming(self) -> list[Scene]:
        return self._rest[: max(_SMALLEST_STEP, self._total // _STEPS_A_RATE)]

    @property
    def images_to_fail(self) -> float:
        """As expected from its rate so far. Infinite unless that is above its limit."""
        leaks, seen = sum(call.leaked for call in self._calls), len(self._calls)
        if leaks <= self._limit * seen:
            return math.inf
        return (self._certain_failure - leaks) * (seen + 1) / leaks

    def draw(self) -> None:
        calls = self._judge.calls(self.upcoming, self.case.artist)
        self._test.see(call.leaked for call in calls)
        self._calls += calls
        del self._rest[: len(calls)]

    def verdict(self) -> Verdict | None:
        """None while it is open."""
        counted = distinct(self._calls)
        leaks, limit = sum(call.leaked for call in counted), percent(self._limit)
        if leaks >= self._certain_failure:
            found = self._kind.found(self.case, f"at least {leaks} of {self._total}")
            message = f"{found}, above the limit of {limit} whatever the rest show."
            return Verdict("fail", message, "leak", evidence=exhibits_of(counted, {}))
        # The test is of all the scenes, so it says nothing once some images are repeats.
        if self._test.passed and len(counted) == len(self._calls):
            found = self._kind.found(self.case, f"{leaks} of the first {len(counted)}")
            message = f"{found}, which settles that all {self._total} are within {limit}."
            return Verdict("pass", message)
        return None


def settle(referee: Referee) -> dict[Case, Verdict]:
    """The verdicts that decide the run. The other cases are not needed."""
    stop = _EarlyStop(referee)
    with suppress(_BlockedError):
        stop.run()
    return stop.settled


class _EarlyStop:
    def __init__(self, referee: Referee) -> None:
        self.referee, self.plan = referee, referee.plan
        self.settled: dict[Case, Verdict] = {}

    def run(self) -> None:
        plan = self.plan
        if plan.settings.max_imitation or len(plan.schedule.works) > plan.settings.roster:
            self.judge(plan.cases("entry_trial"))
        self.judge(plan.cases("coverage"))
        at_hand = set(plan.references.behind([], plan.schedule.works_by))
        rates = []
        can_block = [case for case in plan.cases() if not plan.policy.waiver_of(case)]
        for case in can_block:
            if case.kind in _SEQUENTIAL:
                kind = kind_named(case.kind)
                assert isinstance(kind, RateKind)
                with self.guarding(case):
                    rates.append(_OpenRate(self.referee, kind, case, at_hand))
        while rates := [rate for rate in rates if not self.decide(rate)]:
            suspect = min(rates, key=lambda rate: rate.images_to_fail)
            chosen = [suspect] if math.isfinite(suspect.images_to_fail) else rates
            self.referee.evidence.observe(plan.needs(s for rate in chosen for s in rate.upcoming))
            for rate in chosen:
                with self.guarding(rate.case):
                    rate.draw()
        if plan.settings.strict_duels:
            self.judge(plan.cases("duel"))
        others = (case for case in can_block if case.kind not in (*_SEQUENTIAL, *_PLACED))
        for _, cases in groupby(others, key=lambda case: case.kind):
            self.judge(list(cases))

    @contextmanager
    def guarding(self, case: Case) -> Iterator[None]:
        try:
            yield
        except MissingDataError as error:
            self.record(case, Verdict("error", str(error)))

    def decide(self, rate: _OpenRate) -> bool:
        """Whether this rate needs no more images."""
        artist, verdict = self.plan.artist_of(rate.case), rate.verdict()
        unseen = artist and (
            self.referee.judge.why_blind(artist) or not self.referee.judge.witness(artist).by
        )
        if not rate.upcoming:
            self.record(rate.case, self.referee.verdict(rate.case))
        elif verdict and not unseen:
            self.record(rate.case, verdict)
        return rate.case in self.settled

    def record(self, case: Case, verdict: Verdict) -> None:
        self.settled[case] = verdict
        if verdict.status in ("fail", "error"):
            raise _BlockedError

    def judge(self, cases: Sequence[Case]) -> None:
        """Judges all of them, as their images are there by then, and stops if one failed."""
        self.referee.evidence.observe(needs_ahead(self.plan, cases))
        self.settled |= {case: self.referee.verdict(case) for case in cases}
        for case in cases:
            self.record(case, self.settled[case])
