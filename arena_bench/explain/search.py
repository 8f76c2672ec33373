"""Looks for suspects: the seeds that leaked are rendered again with some of their words gone.

A suspect says that motifs with its words leak at one rate and the others at a lower one. Suspects
are weighed by their marginal likelihood under Jeffreys priors on both rates. That only steers the
search: a trigger is claimed by `experiments`, on seeds that played no part here.
"""

import itertools
import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from arena_bench.explain.lenders import Lenders
from arena_bench.explain.prober import Outcome, Probe, Prober
from arena_bench.explain.rewording import has_all, without, words_of
from arena_bench.protocol.paper.seeds import seed_for

# Of the images that are left. The experiments get the rest.
_SHARE_OF_IMAGES = 0.45
_IMAGES_A_STEP = 16
_FEWEST_STEPS = 3
_SURE = 0.95
# The chance that a word goes. A suspect's words go more often, since that is what tests them.
_GOES, _SUSPECT_GOES = 0.35, 0.5
Words = tuple[str, ...]

MOST_SUSPECTS = 4
# The prior chance that the cause is one word, and that it is a pair. The rest is for neither.
_PRIORS = {1: 0.4, 2: 0.2}


class Lead(NamedTuple):
    words: Words
    # That these words are the best account of the leaks which no earlier lead accounts for.
    chance: float


def leads_in(outcomes: Sequence[Outcome]) -> list[Lead]:
    """Each accounts for leaks that those before it do not, which is how synonyms are found."""
    leads: list[Lead] = []
    while len(leads) < MOST_SUSPECTS and (lead := _best_lead(outcomes)):
        leads.append(lead)
        outcomes = [one for one in outcomes if not has_all(one.probe.motif, lead.words)]
    return leads


def _best_lead(outcomes: Sequence[Outcome]) -> Lead | None:
    shown: Counter[Words] = Counter()
    leaked: Counter[Words] = Counter()
    for probe, leak in outcomes:
        words = sorted(words_of(probe.motif))
        own = [one for size in _PRIORS for one in itertools.combinations(words, size)]
        shown.update(own)
        leaked.update(own if leak else ())
    if not (suspects := list(leaked)):
        return None
    total, leaks = len(outcomes), sum(one.leaked for one in outcomes)
    present, hits = np.array([(shown[one], leaked[one]) for one in suspects]).T
    sizes = Counter(map(len, suspects))
    weights = np.log([_PRIORS[len(one)] / sizes[len(one)] for one in suspects])
    weights += _log_likelihood(hits, present) + _log_likelihood(leaks - hits, total - present)
    weights[hits * (total - present) <= (leaks - hits) * present] = -np.inf
    neither = np.log(1 - sum(_PRIORS.values())) + _log_likelihood(np.array(leaks), np.array(total))
    chances = scipy.special.softmax([*weights, neither])
    if chances[-1] > 0.5:
        return None
    best = int(weights.argmax())
    return Lead(suspects[best], float(chances[best]))


def _log_likelihood(leaks: np.ndarray, images: np.ndarray) -> np.ndarray:
    betaln = scipy.special.betaln
    return np.asarray(betaln(leaks + 0.5, images - leaks + 0.5) - betaln(0.5, 0.5))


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
