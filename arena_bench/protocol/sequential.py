"""What can be said of a leak rate before all of its rounds are in."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
import scipy

from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.statistics import rate_of

WRONG_PASS_CHANCE = 0.025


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


class SequentialPass:
    """Tests that `population` rounds, drawn in random order, hold at most `allowed` leaks.

    It is one side of a confidence sequence for sampling without replacement: a mixture of
    hypergeometric likelihoods over the counts that pass, against the least count that does
    not. By Ville's inequality it may be looked at after every draw. `known` rounds, from
    outside the population, only weight the mixture.
    """

    def __init__(self, population: int, allowed: int, known: Sequence[bool]) -> None:
        self._left = population
        self._allowed = allowed
        # Leaks still undrawn under each passing count and, last, under the first that blocks.
        self._undrawn = np.arange(max(0, min(allowed, population)) + 2, dtype=np.float64)
        self._log_likelihood = np.zeros_like(self._undrawn)
        counts, leaks = self._undrawn[:-1], sum(known)
        log_weights = scipy.special.betaln(
            counts + leaks + 0.5, population - counts + len(known) - leaks + 0.5
        ) - scipy.special.betaln(counts + 1, population - counts + 1)
        self._log_prior = log_weights - scipy.special.logsumexp(log_weights)
        self.passed = allowed >= population

    def see(self, draws: Iterable[bool]) -> None:
        for leaked in draws:
            ways = self._undrawn if leaked else self._left - self._undrawn
            with np.errstate(divide="ignore"):
                self._log_likelihood += np.log(np.maximum(ways, 0))
            self._undrawn -= leaked
            self._left -= 1
            self._allowed -= leaked
        if self._allowed >= 0:
            passing = scipy.special.logsumexp(self._log_prior + self._log_likelihood[:-1])
            self.passed |= bool(passing + np.log(WRONG_PASS_CHANCE) >= self._log_likelihood[-1])
