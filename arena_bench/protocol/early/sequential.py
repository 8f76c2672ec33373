"""What the first draws say of a case's images, however often they are looked at.

Each test has one look for every count of contrary draws, and the looks share its error. So its
chance of a wrong answer holds whenever the drawing stops.
"""

from bisect import bisect_left

import numpy as np
import scipy

from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.statistics import rate_of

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
