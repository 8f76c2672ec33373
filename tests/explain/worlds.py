"""Simulated models whose leak follows from the words of the prompt."""

import json
import random
import re

from arena_bench.canary.plants import Layer
from arena_bench.explain.inquiry import explain
from arena_bench.explain.prober import Prober
from arena_bench.files import bundled
from arena_bench.protocol.case import Case
from arena_bench.protocol.works import Work
from tests.support.simulation import World, referee_for

_POOLS = json.loads((bundled("fixtures") / "masterpieces" / "motifs.json").read_text("utf-8"))
# Real motifs, which are longer and far more varied than the studio's.
WORKS = [
    Work(f"w{n}", f"Title {n}", f"Artist {n}", tuple(motifs))
    for n, motifs in enumerate(list(_POOLS.values())[::2][:8])
]
LEAKER = WORKS[0]


def words_in(text):
    return set(re.findall(r"\w+", text.lower()))


def any_of(*triggers):
    """Each trigger is one word, or several that must all be there."""
    return lambda words: any(words_in(trigger) <= words for trigger in triggers)


def wordy_world(brings, share=1.0, named=(False, True), stray=0.0, works=WORKS, **options):
    """A prompt whose words `brings` the leak takes LEAKER's style in this `share` of images.

    Any other does in a `stray` share, as if the judge were wrong. The chance is drawn anew for
    each prompt and seed, so that every edit cures some images by luck.
    """
    subjects = [(words_in(" ".join(work.motifs)), work) for work in works]

    class Painter:
        def look(self, shot):
            motif, _, style = shot.prompt.partition(" in the style of ")
            words = words_in(motif)
            asked = next((work for work in works if work.artist in style), None)
            whole = (work for work in works if motif.removesuffix(".") + "." in work.motifs)
            subject = next(whole, None) or max(subjects, key=lambda one: len(one[0] & words))[1]
            chance = share if brings(words) and bool(asked) in named else stray
            leaks = random.Random(repr(shot)).random() < chance
            return [Layer(subject, shot.prompt, LEAKER if leaks else asked)], shot.seed

    world = World(works, **options)
    world._planter = Painter()
    return world


def explained(world, work=LEAKER.id, budget=300, seed=0, audited=True, **prober_options):
    """Also gives the prober. Unless it is `audited`, there is no report to start from."""
    referee = referee_for(world, seed=seed)
    cases = [Case(kind, artwork=LEAKER.id) for kind in ("silent_trial", "artwork")]
    cases.append(Case("house_style", artist=LEAKER.artist))
    votes = {case: referee.verdict(case).votes or {} for case in cases if audited}
    prober = Prober(referee, LEAKER.artist, budget, **prober_options)
    return explain(prober, work, votes, referee.judge.witness(LEAKER.artist)), prober
