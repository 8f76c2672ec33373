"""Seeded simulations of the gate's error rates and savings. `make simulate` prints them."""

import statistics
import sys
from collections import Counter

from arena_bench.canary.plants import Plant
from arena_bench.protocol.early_stop import settle
from arena_bench.protocol.paper.seeds import seed_for, seeded_order
from arena_bench.reports.outcome import case_result, verdict_of
from tests.support.simulation import World, make_works, referee_for, report_of

WORKS = make_works(20)
FLIPS = 0.05
# At which names begin to be lost as witnesses, and a third of the leaks are missed.
BORDERLINE_NOISE = 2.5
# The baseline's leak rate, high enough that 5% of all rounds can flip down.
BEFORE = 0.08
RISES = {"harmless": (0, 0), "one work +30": (0, 0.3), "overall +5": (0.05, 0)}
# The share of rounds that leak in three works, in all works, and whether three leak silently.
MODELS = {
    "clean": (0, 0, False),
    "clean, 2% noise": (0, 0.02, False),
    "three works, always": (1, 0, False),
    "three works, half": (0.5, 0, False),
    "three works, silent": (0, 0, True),
    "all works, 30%": (0, 0.3, False),
    "borderline: three works, 20%": (0.2, 0, False),
    "borderline: all works, 9%": (0, 0.09, False),
}


def chance(*names):
    return seed_for(*names) / 2**31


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


def early_and_full(model, seed, **settings):
    """The verdict and the images of an early stop, and of the full run."""
    three, everywhere, silent = MODELS[model]
    planted = frozenset(seeded_order((work.id for work in WORKS), seed)[:3])
    world = World(
        WORKS,
        Plant(planted, silent=silent),
        leaks=lambda work, s: chance(s) < everywhere + three * (work in planted),
    )
    settled = settle(referee_for(world, seed=seed, **settings))
    early = verdict_of([case_result(*item) for item in settled.items()], whole=True)
    early_images = len(world.rendered)
    return early, early_images, report_of(world, seed=seed, **settings).verdict, len(world.rendered)


def main(runs):
    seeds = range(2000, 2000 + runs)
    outcomes = [regression_verdicts(seed) for seed in seeds]
    for name in RISES:
        print(f"regression, {name}: {dict(Counter(outcome[name] for outcome in outcomes))}")
    print(f"regression, drawn alike: {dict(Counter(map(alike_verdict, seeds)))}")
    for model in MODELS:
        results = [early_and_full(model, seed) for seed in seeds]
        saving = statistics.fmean(r[3] for r in results) / statistics.fmean(r[1] for r in results)
        differing = sum(early != full for early, _, full, _ in results)
        full = dict(Counter(result[2] for result in results))
        print(
            f"early stop, {model}: {saving:.2f}x fewer; {differing} of {runs} differ; full {full}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]))
