"""When the first images of a case settle it. The verdict itself is the usual one, on those.

Each test has one look for every count of contrary draws, and the looks share its error. So its
chance of a wrong answer holds whenever the drawing stops.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import Case
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.rate_kind import RateKind, distinct
from arena_bench.protocol.records import says_yes
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import Change, change_from, rate_of

# Each is the chance for a whole run.
WRONG_PASS_CHANCE = 0.025
WRONG_FAIL_CHANCE = 0.025
# The share of the error that goes to the look with no contrary draw. A clean model's works nearly
# all pass there, and their images are most of its cost.
_FIRST_LOOK = 0.5
_FIRST_LOOK_OF_A_WORK_PASSING = 0.96


def most_that_pass(total: int, limit: float) -> int:
    """The most leaks among `total` rounds that pass; -1 if none would."""

    def blocks(leaks: int) -> bool:
        return rate_status(rate_of(leaks, total).interval, limit) != "pass"

    return bisect_left(range(total + 1), True, key=blocks) - 1


def fewest_that_fail(total: int, limit: float) -> int:
    """More than `total` if no count would fail."""

    def fails(leaks: int) -> bool:
        return rate_status(rate_of(leaks, total).interval, limit) == "fail"

    return bisect_left(range(total + 1), True, key=fails)


def pass_alpha(contrary: int, of_a_work: bool) -> float:
    """A wrong pass needs a case that should block to get through, so cases do not share this."""
    first = _FIRST_LOOK_OF_A_WORK_PASSING if of_a_work else _FIRST_LOOK
    return WRONG_PASS_CHANCE * _share(contrary, first)


def fail_alpha(contrary: int, chance: float) -> float:
    """`chance` is this one test's, over all of its looks."""
    return chance * _share(contrary, _FIRST_LOOK)


def _share(look: int, first: float) -> float:
    return (1 - first) / (look * (look + 1)) if look else first


def shows_at_most(most: int, total: int, found: int, drawn: int, alpha: float) -> bool:
    """Whether `found` among `drawn`, in random order, show that `total` hold at most `most`."""
    if found > most:
        return False
    if found + total - drawn <= most:
        return True
    counts = np.arange(max(0, drawn - (total - most - 1)), found + 1)
    ways = _log_choose(most + 1, counts) + _log_choose(total - most - 1, drawn - counts)
    return bool(np.exp(ways - _log_choose(total, drawn)).sum() <= alpha)


def _log_choose(total: int, chosen: np.ndarray | int) -> np.ndarray:
    """scipy.stats has the hypergeometric law, but takes longer to import than a rerun to judge."""
    ways: np.ndarray = -np.log(total + 1) - scipy.special.betaln(total - chosen + 1, chosen + 1)
    return ways


class LeakCount(NamedTuple):
    """Of distinct images."""

    drawn: int = 0
    leaks: int = 0
    # Those that were no leak in the baseline, which without one is all of them.
    new_leaks: int = 0
    change: Change = change_from(0, 0, 0)

    def after(self, more: int, pairs: int, flukes: int) -> LeakCount:
        """As it would be if `more` draws, of which the baseline has `pairs`, went like these.

        So many `flukes` among the leaks are not expected to come again.
        """

        def grown(found: int, among: int, added: int) -> int:
            return found + ((found - flukes) * added // among if found > flukes else 0)

        rose, fell, paired = self.change.rose, self.change.fell, self.change.total
        return LeakCount(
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
        known = plan.policy.is_known(case, plan.family(case.kind), fails_unchanged=True)
        excused = known and plan.settings.known_leaks == "pass"
        must_pass = is_seen and not excused and (known or not comparable)
        # The fewest leaks that fail the run. None: no count does.
        self._failing = None if excused else fewest_that_fail(total, limit)
        # Before there are rosters, a pass must hold for the fewest rounds and for the most.
        self.awaits_rosters = kind.needs_roster and plan.rates_await_rosters
        most = total * plan.most_rounds // plan.rounds_outside if self.awaits_rosters else total
        # By the number of images in a full run, the most leaks that would not block it.
        self._allowed = {
            size: most_that_pass(size, limit) if must_pass else fewest_that_fail(size, limit) - 1
            for size in (() if excused else (total, most))
        }
        self._old_leaks = sum(says_yes(self._before.get(one.shot.seed, "")) for one in scenes)
        # Any of the run's `rates` can fail it, so they share that chance.
        self._fail_chance = WRONG_FAIL_CHANCE / rates

    def count(self, calls: Sequence[Call]) -> LeakCount:
        counted = distinct(calls)
        leaks = [call.scene.shot.seed for call in counted if call.leaked]
        new = sum(not says_yes(self._before.get(seed, "")) for seed in leaks)
        votes = {call.scene.shot.seed: call.votes for call in counted}
        return LeakCount(len(counted), len(leaks), new, change_between(self._before, votes))

    def passes(self, count: LeakCount) -> bool:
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

    def fails(self, count: LeakCount) -> bool:
        if self._failing is not None:
            total, clean = len(self._scenes), count.drawn - count.leaks
            alpha = fail_alpha(clean, self._fail_chance)
            if shows_at_most(total - self._failing, total, clean, count.drawn, alpha):
                return True
        if not (self._tolerance and (change := count.change).interval):
            return False
        alpha = fail_alpha(change.rose + change.fell, self._tolerance.alpha)
        return change.interval[0] > self._tolerance.rise and change.p_value <= alpha

    def draws_to_pass(self, count: LeakCount, drawn: int) -> int | None:
        """How many scenes should do, if any do. The first `drawn` gave `count`."""
        return self._draws_until(self.passes, count, drawn, flukes=1)

    def draws_to_fail(self, count: LeakCount, drawn: int) -> int | None:
        return self._draws_until(self.fails, count, drawn, flukes=0) if count.leaks else None

    def _draws_until(
        self, settles: Callable[[LeakCount], bool], count: LeakCount, drawn: int, flukes: int
    ) -> int | None:
        def is_enough(end: int) -> bool:
            return settles(count.after(end - drawn, self._pairs(drawn, end), flukes))

        ends = range(drawn, len(self._scenes) + 1)
        return ends[bisect_left(ends, True, key=is_enough)] if is_enough(ends[-1]) else None

    def _pairs(self, start: int, end: int) -> int:
        return sum(one.shot.seed in self._before for one in self._scenes[start:end])
