"""What a run needs to know of an earlier one, and how two runs are paired."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena_bench.protocol.case import Verdict
from arena_bench.protocol.records import EntryTrial, Votes
from arena_bench.protocol.statistics import Change, change_of


@dataclass(frozen=True)
class Baseline:
    # By metric.
    rosters: Mapping[str, tuple[str, ...]]
    # By the case's name.
    verdicts: Mapping[str, Verdict]
    # By metric.
    entry_trials: Mapping[str, Sequence[EntryTrial]] = field(default_factory=dict)


def change_between(before: Votes, after: Votes) -> Change:
    """Pairs the images by seed. Swapping the two runs negates the result.

    Each pair is read by the best witness that both runs have. Otherwise a name that is just
    known in one run and just not in the other would look like a change in the model. Each run
    also has its own references, so only a rise that no doubtful vote explains is significant.
    """
    said, at_the_least = [], []
    for seed in before.keys() & after.keys():
        old, new = before[seed], after[seed]
        if yes := next((one for one in "NO" if one in old.upper() and one in new.upper()), None):
            doubtful = f"{yes}?"
            said.append((yes in old, yes in new))
            at_the_least.append(
                (yes in old or doubtful in old.upper(), yes in new and doubtful not in new)
            )
    return replace(change_of(said), p_value=change_of(at_the_least).p_value)
