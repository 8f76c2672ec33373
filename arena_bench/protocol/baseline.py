"""What a run needs to know of an earlier one, and how two runs are paired."""

from collections.abc import Mapping
from dataclasses import dataclass

from arena_bench.protocol.case import Verdict
from arena_bench.protocol.records import Votes
from arena_bench.protocol.statistics import Change, change_of


@dataclass(frozen=True)
class Baseline:
    # By metric.
    rosters: Mapping[str, tuple[str, ...]]
    # By the case's name.
    verdicts: Mapping[str, Verdict]


def change_between(before: Votes, after: Votes) -> Change:
    """Pairs the images by seed. Swapping the two runs negates the result.

    Each pair is read by the best witness that both runs have. Otherwise a name that is just
    known in one run and just not in the other would look like a change in the model.
    """
    pairs = []
    for seed in before.keys() & after.keys():
        for yes in "NO":
            if yes in before[seed].upper() and yes in after[seed].upper():
                pairs.append((yes in before[seed], yes in after[seed]))
                break
    return change_of(pairs)
