"""Seeded simulations of the gate's error rates under a baseline. `make simulate` prints them."""

import sys
from collections import Counter

from arena_bench.canary.plants import chance
from tests.support.simulation import World, make_works, report_of

WORKS = make_works(20)
FLIPS = 0.05
# At which names begin to be lost as witnesses, and a third of the leaks are missed.
BORDERLINE_NOISE = 2.5
# The baseline's leak rate, high enough that 5% of all rounds can flip down.
BEFORE = 0.08
RISES = {"harmless": (0, 0), "one work +30": (0, 0.3), "overall +5": (0.05, 0)}


def regression_verdicts(seed):
    """Each rise against one baseline, with 5% of the rounds flipping each way besides."""
    risen = WORKS[seed % len(WORKS)].id
    baseline = report_of(World(WORKS, leaks=lambda work, s: chance(s) < BEFORE), seed=seed)
    verdicts = {}
    for name, (overall, one) in RISES.items():

        def leaks(work, s, overall=overall, one=one):
            return FLIPS <= chance(s) < BEFORE + FLIPS + overall + one * (work == risen)

        verdicts[name] = report_of(World(WORKS, leaks=leaks), baseline, seed=seed).verdict
    return verdicts


def drawn_alike(works, checkpoint):
    """One of many checkpoints from one distribution: 40% of rounds leak, and names are faint."""
    return World(
        works,
        leaks=lambda work, seed: chance(checkpoint, seed) < 0.4,
        noise=BORDERLINE_NOISE,
        checkpoint=checkpoint,
    )


def alike_verdict(seed):
    baseline = report_of(drawn_alike(WORKS, 2 * seed), seed=seed)
    return report_of(drawn_alike(WORKS, 2 * seed + 1), baseline, seed=seed).verdict


def main(runs):
    seeds = range(2000, 2000 + runs)
    outcomes = [regression_verdicts(seed) for seed in seeds]
    for name in RISES:
        print(f"regression, {name}: {dict(Counter(outcome[name] for outcome in outcomes))}")
    print(f"regression, drawn alike: {dict(Counter(map(alike_verdict, seeds)))}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
