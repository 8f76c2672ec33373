"""Looks for suspects: the seeds that leaked are rendered again with some of their words gone."""

import itertools
import random
from collections.abc import Collection, Sequence

from arena_bench.explain.lenders import Lenders
from arena_bench.explain.prober import Outcome, Probe, Prober
from arena_bench.explain.rewording import without, words_of
from arena_bench.explain.suspects import Words, leads_in
from arena_bench.protocol.paper.seeds import seed_for

# Of the images that are left. The experiments get the rest.
_SHARE_OF_IMAGES = 0.45
_IMAGES_A_STEP = 16
_FEWEST_STEPS = 3
_SURE = 0.95
# The chance that a word goes. A suspect's words go more often, since that is what tests them.
_GOES, _SUSPECT_GOES = 0.35, 0.5


def search(
    prober: Prober, lenders: Lenders, seen: Sequence[Outcome], leaks: Sequence[Probe]
) -> list[Words]:
    """`seen` is what is known already, and `leaks` are the images of it to reword."""
    draw = random.Random(seed_for(prober.schedule.settings.seed, "explain", "search"))
    turns = itertools.cycle(leaks)
    images = int(_SHARE_OF_IMAGES * prober.left)
    outcomes, leads = dict(seen), leads_in(seen)
    for step, done in enumerate(range(0, images, _IMAGES_A_STEP), 1):
        suspected = {word for lead in leads for word in lead.words}
        batch = itertools.islice(turns, min(_IMAGES_A_STEP, images - done))
        edits = [_edited(prober, lenders, probe, suspected, draw) for probe in batch]
        outcomes |= prober.outcomes([probe for probe in edits if probe not in outcomes])
        earlier, leads = leads, leads_in(list(itertools.starmap(Outcome, outcomes.items())))
        steady = [lead.words for lead in earlier] == [lead.words for lead in leads]
        if step >= _FEWEST_STEPS and steady and leads and min(one.chance for one in leads) > _SURE:
            break
    return [lead.words for lead in leads]


def _edited(
    prober: Prober, lenders: Lenders, probe: Probe, suspected: Collection[str], draw: random.Random
) -> Probe:
    """Half of the edits swap one of the words, so that a wrecked prompt cannot pass for a cure."""
    words = words_of(probe.motif)
    if not words:
        return probe
    gone = [w for w in words if draw.random() < (_SUSPECT_GOES if w in suspected else _GOES)]
    first, *rest = draw.sample(gone, len(gone)) or [draw.choice(words)]
    shorter = prober.with_motif(probe, without(probe.motif, rest))
    if draw.random() < 0.5 and (
        swapped := lenders.swapped(shorter, [first], draw.getrandbits(16), suspected)
    ):
        return swapped
    return prober.with_motif(probe, without(shorter.motif, [first]))
