"""Other artists' motifs: they lend a word to swap in, and a place to move a suspect to."""

from collections.abc import Collection, Sequence

from arena_bench.explain.prober import Outcome, Probe, Prober
from arena_bench.explain.rewording import APART, has_any, key_words, reworded
from arena_bench.protocol.turns import in_turn

# For a collection whose motifs have no word to lend.
_NEUTRAL_WORD = "thing"
_TRIES_TO_FIT = 3


class Lenders:
    def __init__(self, prober: Prober, own_motifs: Collection[str], seen: Sequence[Outcome]):
        """Motifs that were `seen` to leak lend nothing, unless they all did."""
        self._prober, schedule = prober, prober.schedule
        works = [w for w in schedule.tested if schedule.artist(w) != prober.artist]
        lent = in_turn([list(key_words(schedule.works[w].motifs).items()) for w in works])
        leaking = {one.probe.motif for one in seen if one.leaked}
        self._motifs = [one for one in lent if one[0] not in leaking] or lent
        own = " ".join(own_motifs)
        self._words = [word for _, word in self._motifs if not has_any(own, [word])]

    def swapped(
        self, probe: Probe, words: Collection[str], turn: int, avoided: Collection[str]
    ) -> Probe | None:
        """None if no swap fits the model's token limit."""
        usable = [word for word in dict.fromkeys(self._words) if word not in {*avoided, *words}]
        usable = usable or [_NEUTRAL_WORD]
        for place in range(turn, turn + _TRIES_TO_FIT):
            motif = reworded(probe.motif, dict.fromkeys(words, usable[place % len(usable)]))
            if self._prober.fits(swapped := self._prober.with_motif(probe, motif)):
                return swapped
        return None

    def moved(
        self, probe: Probe, text: str, turn: int, avoided: Collection[str]
    ) -> tuple[Probe, Probe] | None:
        """Another artist's motif as it is, and with `text` in the place of its subject."""
        usable = [one for one in self._motifs if not has_any(one[0], avoided)]
        for place in range(turn, turn + _TRIES_TO_FIT) if usable else ():
            motif, subject = usable[place % len(usable)]
            changed = reworded(motif, {subject: text.replace(APART, " and ")})
            before, after = (self._prober.with_motif(probe, one) for one in (motif, changed))
            if self._prober.fits(before) and self._prober.fits(after):
                return before, after
        return None
