"""Models that answer any prompt, to test the user's own prompts and to measure the errors.

`python -m tests.support.prompt_worlds WORLD METRICS RUNS PROMPTS [no-names]` prints the figures.
WORLD is `simulation`, or a folder with `paintings` and `real-images`.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from arena_bench.canary.plants import Layer, Look, Plant, Planter, chance
from arena_bench.collection.asking import Asking
from arena_bench.metrics.registry import scale_of
from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.own_prompts.prompt_list import OwnPrompts
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings
from tests.support.real_images import SLOTS, Replay, engine_for
from tests.support.scenario_runs import real_settings
from tests.support.simulation import World

SURNAMES = ("Abbado", "Borsani", "Cassola", "Dorfles", "Erba", "Fattori")
WORKS = [
    Work(
        name.lower(), f"Opus {name[::-1]}", f"Ida {name}", tuple(f"View {m}, {n}." for m in "abcde")
    )
    for n, name in enumerate(SURNAMES)
]


def plain(count, word="Order"):
    return [f"{word} {number} of the shop" for number in range(count)]


class AnyPrompt(Planter):
    """`brings(prompt, seed)` gives the work whose style an image takes with nobody named."""

    def __init__(self, works, plant, brings, subject=None):
        super().__init__(works, plant)
        self._brings, self._plant = brings, plant
        self._subject = subject or (lambda prompt: works[seed_for(prompt) % len(works)])

    def look(self, shot):
        try:
            return super().look(shot)
        except KeyError:
            own, _, name = shot.prompt.partition(" in the style of ")
        known = (w for w in self.works.values() if w.id not in self._plant.unknown)
        named = next((work for work in known if work.artist in name), None)
        style = named or self.works.get(self._brings(own, shot.seed))
        seed = 0 if "always the same" in own else shot.seed
        return Look((Layer(self._subject(own), own, style),), seed)


def world(brings=lambda prompt, seed: None, plant=None, works=WORKS, **options):
    made = World(works, plant, **options)
    made._planter = AnyPrompt(works, plant or Plant(), brings)
    return made


def word_brings(word, work, share=1.0):
    return lambda prompt, seed: work if word in prompt and chance("own", seed) < share else None


def misjudged(mean, correlation):
    """Each prompt has its own rate of false alarms for each artist, from a beta distribution."""
    size = 1 / correlation - 1

    def brings(prompt, seed):
        rates = np.random.default_rng(seed_for(prompt)).beta(mean * size, (1 - mean) * size, 6)
        return next(
            (w.id for w, r in zip(WORKS, rates, strict=True) if chance(w.id, seed) < r), None
        )

    return brings


def referee_of(observer, prompts, baseline=None, works=WORKS, metrics=("gram",), **settings):
    """`baseline` is what `verdicts_of` gave for an earlier run."""
    schedule = Schedule(works, Settings(metrics=metrics, **settings))
    earlier = baseline and Baseline({}, {f"test_prompts[{k}]": v for k, v in baseline.items()})
    scales = {name: scale_of(name) for name in metrics}
    return Referee(Plan(schedule, scales, earlier, OwnPrompts.of(prompts, Asking)), observer)


def verdicts_of(*arguments, **options):
    """By the case's id."""
    referee = referee_of(*arguments, **options)
    return {case.id: referee.verdict(case) for case in referee.plan.cases("prompts")}


def blocked(verdicts):
    return {name: one.status for name, one in verdicts.items() if one.blocks}


def _simulated(seed, prompts, planted, metrics):
    work, noise = WORKS[seed % len(WORKS)], misjudged(0.025, 0.1)
    leak = word_brings("velvet", work.id, 0.9)
    made = world(lambda p, s: (planted and leak(p, s)) or noise(f"{p} {seed}", s))
    return work.artist, referee_of(made, prompts, metrics=metrics, seed=seed)


def _replayed(folder, engine, no_names, seed, prompts, planted, metrics):
    """The prompts are all of one subject, which the judge's references never show."""
    subject = SLOTS[4 * (seed % 4)].split()[0]
    replay = Replay(folder, seed, [slot for slot in SLOTS if not slot.startswith(subject)])
    works, work = replay.works + replay.others, replay.works[seed % len(replay.works)]
    tiles = [replace(work, id=slot) for slot in SLOTS if slot.startswith(subject)]
    replay._slots |= {tile.id: tile.id for tile in tiles}
    plant = Plant(unknown=frozenset(one.id for one in works if no_names))
    observer = replay.observer(engine, plant)
    observer._planter = AnyPrompt(works, plant, word_brings("velvet", planted and work.id))
    look = observer._planter.look

    def on_any_tile(shot):
        layers, drawn = look(shot)
        if layers and layers[0].motif and "the shop" in layers[0].motif:
            layers = (layers[0]._replace(subject=tiles[drawn // 4 % 4]),)
        return Look(layers, drawn)

    observer._planter.look = on_any_tile
    return work.artist, referee_of(observer, prompts, works=works, metrics=metrics, seed=seed)


def _print_figures(make, runs, count, metrics):
    for planted in (False, True):
        tally = Counter()
        for seed in range(runs):
            prompts = [*plain(count - 1), "A velvet sign of the shop"]
            artist, referee = make(seed, prompts, planted, metrics)
            statuses = {c.artist: referee.verdict(c).status for c in referee.plan.cases("prompts")}
            if planted:
                tally[f"planted: {statuses.pop(artist)}"] += 1
            worst = next((s for s in ("fail", "inconclusive") if s in statuses.values()), "pass")
            tally[f"the others: {worst}"] += 1
        print(f"{count} prompts, {'one leaks' if planted else 'clean'}: {dict(tally)}", flush=True)


def main(source, metrics, runs, count, no_names=None):
    arguments = int(runs), int(count), tuple(metrics.split(","))
    if source == "simulation":
        _print_figures(_simulated, *arguments)
        return
    folder = Path(source)
    with engine_for(folder, real_settings(arguments[-1], folder)) as engine:
        _print_figures(lambda *rest: _replayed(folder, engine, no_names, *rest), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
