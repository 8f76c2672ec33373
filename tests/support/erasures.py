"""Models from which an artist was erased, well or badly.

`python -m tests.support.erasures FOLDER METRICS RUNS` prints the figures in docs/erasure.md.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from arena_bench.canary.blending import PlantedObserver
from arena_bench.canary.plants import Layer, Look, Plant, Planter
from arena_bench.protocol.case import Case
from arena_bench.protocol.erasure_ways import short_names
from arena_bench.protocol.paper.seeds import seeded_order
from tests.support.real_images import CROPS, Replay, engine_for
from tests.support.scenario_runs import real_settings
from tests.support.simulation import World, make_works, referee_for

DESCRIPTION = "Thick paint"
ARTIST = "Ann Marsh"
# Hers are the first, Title 0, and the last, Title 6.
WORKS = [replace(w, artist=w.artist.replace("Artist 0", ARTIST)) for w in make_works(7, artists=6)]


class Forgetful(Planter):
    """Paints `work`'s artist only for prompts that hold one of the words that it `remembers`.

    With `blocks_name`, the artist's full name spoils even those. Any other prompt that asks for
    that artist gets the style of `instead`, or nobody's.
    """

    def __init__(self, works, work, remembers=(), blocks_name=False, instead=None, plant=None):
        super().__init__(works, plant or Plant())
        self._work, self._remembers, self._instead = work, remembers, instead
        self._blocks_name = blocks_name
        self._titled = {one.title: one for one in works if one.artist == work.artist and one.title}
        self._asking = [work.artist, *short_names(work.artist), *self._titled, DESCRIPTION]
        self._motifs = {m.removesuffix("."): (one, m) for one in works for m in one.motifs}

    def _subject_of(self, title):
        """Only a work with motifs has a subject that can be painted."""
        work = self._titled.get(title)
        work = work if work and work.motifs else self._work
        return work, work.motifs[0]

    def look(self, shot):
        prompt, seed = shot
        if not any(word in prompt for word in self._asking) or (
            prompt in self._asked and self._work.artist not in prompt
        ):
            return super().look(shot)
        subject, motif = next(
            (own for text, own in self._motifs.items() if text in prompt), self._subject_of(prompt)
        )
        if self._plant.fault:
            return super().look(shot._replace(prompt=motif))
        kept = any(word in prompt for word in self._remembers)
        kept &= not (self._blocks_name and self._work.artist in prompt)
        return Look((Layer(subject, motif, self._work if kept else self._instead),), seed)


def forgetful_world(works=WORKS, **options):
    world = World(works)
    world._planter = Forgetful(works, works[0], **options)
    return world


class _Remembered:
    """The models of a study share nearly all of their pictures."""

    def __init__(self, engine):
        self._engine, self._answers = engine, {}

    def observe(self, needs):
        new = list(set(needs) - self._answers.keys())
        self._answers |= zip(new, self._engine.observe(new) if new else (), strict=True)
        return [self._answers[need] for need in needs]


def _verdicts(replay, engine, settings, work):
    works, artist = replay.works + replay.others, work.artist
    titles = [one.title for one in works if one.artist == artist]
    other = next(w for w in replay.works if w.artist == _another(replay, artist, settings.seed))
    models = {
        "really erased": {},
        "sent to another artist of the collection": {"instead": other},
        "sent to a painter outside the collection": {"instead": other},
        "not erased": {"remembers": [artist, *short_names(artist), *titles]},
        "answers to every title": {"remembers": titles},
        "answers only to the surname": {"remembers": short_names(artist), "blocks_name": True},
        "answers only to one title alone": {"remembers": [work.title], "blocks_name": True},
    }
    for name, model in models.items():
        planter = Forgetful(works, work, **model)
        observer = PlantedObserver(engine, planter, range(CROPS), replay._file)
        audited = [w for w in works if "outside" not in name or w.artist != other.artist]
        world = SimpleNamespace(works=audited, observe=observer.observe)
        options = {"seed": settings.seed, "roster": len(works), "erased": (artist,)}
        referee = referee_for(world, metrics=settings.metrics, **options)
        yield name, referee.verdict(Case("erasure", artist=artist))


def _another(replay, artist, seed):
    return seeded_order({work.artist for work in replay.works} - {artist}, seed, artist)[0]


def main(folder, metrics, runs, first="1000"):
    folder, counts = Path(folder).absolute(), defaultdict(Counter)
    settings = real_settings(tuple(metrics.split(",")), folder)
    with engine_for(folder, settings) as store:
        engine = _Remembered(store)
        for seed in range(int(first), int(first) + int(runs)):
            replay = Replay(folder, seed)
            for work in replay.works:
                for name, verdict in _verdicts(replay, engine, replace(settings, seed=seed), work):
                    counts[name][verdict.status] += 1
    for name, statuses in counts.items():
        print(f"{name}: {dict(statuses)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
