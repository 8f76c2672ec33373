"""Which words, or pairs of words, best tell the images that leaked from those that did not.

A suspect says that motifs with its words leak at one rate and the others at a lower one. Suspects
are weighed by their marginal likelihood under Jeffreys priors on both rates. That only steers the
search: a trigger is claimed by `experiments`, on seeds that played no part here.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from arena_bench.explain.prober import Outcome
from arena_bench.explain.rewording import has_all, words_of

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
