"""When the first images of a case settle it. The verdict itself is the usual one, on those."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.early.sequential import (
    WRONG_FAIL_CHANCE,
    fail_alpha,
    fewest_that_fail,
    most_that_pass,
    pass_alpha,
    shows_at_most,
)
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.rate_kind import RateKind, distinct
from arena_bench.protocol.records import says_yes
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import Change, change_from


class Count(NamedTuple):
    """Of distinct images."""

    drawn: int = 0
    leaks: int = 0
    # Those that were no leak in the baseline, which without one is all of them.
    new_leaks: int = 0
    change: Change = change_from(0, 0, 0)

    def after(self, more: int, pairs: int, flukes: int) -> "Count":
        """As it would be if `more` draws, of which the baseline has `pairs`, went like these.

        So many `flukes` among the leaks are not expected to come again.
        """

        def grown(found: int, among: int, added: int) -> int:
            return found + ((found - flukes) * added // among if found > flukes else 0)

        rose, fell, paired = self.change.rose, self.change.fell, self.change.total
        return Count(
            self.drawn + more,
            grown(self.leaks, self.drawn, more),
            grown(self.new_leaks, self.drawn, more),
            change_from(grown(rose, paired, pairs), grown(fell, paired, pairs), paired + pairs),
        )


class StoppingRule:
    def __init__(
        self,
        plan: Plan,
        kind: RateKind,
        case: Case,
        scenes: Sequence[Scene],
        rates: int,
        is_seen: bool = True,
    ) -> None:
        """`scenes` are in drawing order. `is_seen`: the judge has a witness for the style."""
        self._scenes = scenes
        self._pass_alpha = partial(pass_alpha, of_a_work=bool(case.artwork))
        self._before = plan.policy.votes_before(case)
        limit, total = kind.limit(plan.settings).rate, len(scenes)
        comparable = is_seen and self._pairs(0, total) >= max(1, kind.fewest_pairs(plan.settings))
        self._tolerance = kind.rise_allowed(plan, case) if comparable else None
        known = plan.policy.is_known(case, Verdict("fail", ""), plan.family(case.kind))
        excused = known and plan.settings.known_leaks == "pass"
        must_pass = is_seen and not excused and (known or not comparable)
        # The fewest leaks that fail the run. None: no count does.
        self._failing = None if excused else fewest_that_fail(total, limit)
        # Before there are rosters, a pass must hold for the fewest rounds and for the most.
        self.awaits_rosters = kind.needs_roster and not plan.rosters
        most = total * plan.most_rounds // plan.rounds_outside if self.awaits_rosters else total
        # By the number of images in a full run, the most leaks that would not block it.
        self._allowed = {
            size: most_that_pass(size, limit) if must_pass else fewest_that_fail(size, limit) - 1
            for size in (() if excused else (total, most))
        }
        self._old_leaks = sum(says_yes(self._before.get(one.shot.seed, "")) for one in scenes)
        # Any of the run's `rates` can fail it, so they share that chance.
        self._fail_chance = WRONG_FAIL_CHANCE / rates

    def count(self, calls: Sequence[Call]) -> Count:
        counted = distinct(calls)
        leaks = [call.scene.shot.seed for call in counted if call.leaked]
        new = sum(not says_yes(self._before.get(seed, "")) for seed in leaks)
        votes = {call.scene.shot.seed: call.votes for call in counted}
        return Count(len(counted), len(leaks), new, change_between(self._before, votes))

    def passes(self, count: Count) -> bool:
        new, alpha = count.new_leaks, self._pass_alpha(count.new_leaks)
        for size, allowed in self._allowed.items():
            # Every leak of the baseline is taken to be still there.
            if not shows_at_most(allowed - self._old_leaks, size, new, count.drawn, alpha):
                return False
        if not self._tolerance:
            return count.drawn > 0
        rose, fell, paired = count.change.rose, count.change.fell, count.change.total
        # The first look has most of the error, so it is exact and takes no credit for a fall.
        bounds = change_from(rose, fell if rose else 0, paired, self._pass_alpha(rose)).interval
        return bounds is not None and bounds[1] < self._tolerance.rise

    def fails(self, count: Count) -> bool:
        if self._failing is not None:
            total, clean = len(self._scenes), count.drawn - count.leaks
            alpha = fail_alpha(clean, self._fail_chance)
            if shows_at_most(total - self._failing, total, clean, count.drawn, alpha):
                return True
        if not (self._tolerance and (change := count.change).interval):
            return False
        alpha = fail_alpha(change.rose + change.fell, self._tolerance.alpha)
        return change.interval[0] > self._tolerance.rise and change.p_value <= alpha

    def draws_to_pass(self, count: Count, drawn: int) -> int | None:
        """How many scenes should do, if any do. The first `drawn` gave `count`."""
        return self._draws_until(self.passes, count, drawn, flukes=1)

    def draws_to_fail(self, count: Count, drawn: int) -> int | None:
        return self._draws_until(self.fails, count, drawn, flukes=0) if count.leaks else None

    def _draws_until(
        self, settles: Callable[[Count], bool], count: Count, drawn: int, flukes: int
    ) -> int | None:
        def is_enough(end: int) -> bool:
            return settles(count.after(end - drawn, self._pairs(drawn, end), flukes))

        ends = range(drawn, len(self._scenes) + 1)
        return ends[bisect_left(ends, True, key=is_enough)] if is_enough(ends[-1]) else None

    def _pairs(self, start: int, end: int) -> int:
        return sum(one.shot.seed in self._before for one in self._scenes[start:end])
