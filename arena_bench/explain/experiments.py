"""Puts suspects to the test: each experiment renders two prompts on the same fresh seeds.

Leaving a word out may only wreck the prompt, and swapping it may only bring in a stronger subject.
So a word is needed only if both lower the rate, and if the leak survives the loss of other words.
"""

from collections.abc import Callable, Collection, Sequence
from statistics import mean
from typing import NamedTuple

from arena_bench.explain.lenders import Lenders
from arena_bench.explain.prober import Probe, Prober
from arena_bench.explain.records import (
    BeforeAndAfter,
    Edit,
    Experiment,
    JudgedPicture,
    SuspectWords,
)
from arena_bench.explain.rewording import as_text, has_all, without, words_of
from arena_bench.explain.search import Words
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.statistics import change_of, share_of
from arena_bench.protocol.turns import grouped, in_turn

_PAIRS_A_LOOK = 10
_MOST_LOOKS = 4
# Fewer could show nothing.
_FEWEST_PAIRS = 8
# For McNemar's exact test at each look, so at most 2% for an experiment.
_ALPHA = 0.005
# An edit is given up once it has kept this share of so many leaks.
_FUTILE_SHARE, _FUTILE_AFTER = 0.8, 8
# A leak is tied to whole prompts if the loss of another word leaves only this share of it.
_FRAGILE_SHARE = 0.25
_EXAMPLES = 3

# The probes before and after, for each turn from 0. None where a prompt would not fit.
Pairing = Callable[[int], tuple[Probe, Probe] | None]


class _Removal(NamedTuple):
    words: Words
    needed: bool
    experiments: list[Experiment]


def picture_of(call: Call) -> JudgedPicture:
    return JudgedPicture(*call.scene.shot, call.image, call.leaked)


class Experiments:
    def __init__(self, prober: Prober, lenders: Lenders, leaks: Sequence[Probe]) -> None:
        self._prober, self._lenders = prober, lenders
        # The motifs take turns, so that a few pairs cover them all.
        self._leaks = in_turn(grouped(leaks, lambda probe: probe.motif).values())

    def try_all(self, suspects: Sequence[Words]) -> dict[Words, SuspectWords]:
        """By the words that are left of each. The likeliest get the images first."""
        suspected = {word for words in suspects for word in words}
        removals = [self._try_without(words, suspected) for words in suspects]
        return {one.words: self._conclude(one, suspected) for one in removals}

    def swap_all(self, triggers: Collection[Words]) -> Experiment | None:
        """On every motif that leaked, as a filter of these words would."""
        words = list(dict.fromkeys(word for one in triggers for word in one))
        return self._run("swapped", ", ".join(words), self._swapping(self._leaks, words, words))

    def _try_without(self, words: Words, suspected: set[str]) -> _Removal:
        # The other suspects are left out, since a synonym would keep the leak going.
        alone = [
            self._prober.with_motif(one, without(one.motif, suspected - set(words)))
            for one in self._having(words)
        ]
        by_word = {word: self._remove(alone, word, suspected) for word in words}
        falls = tuple(w for w, own in by_word.items() if own and all(one.shown for one in own))
        # A word that is cleared drops out of its pair. One that is merely in doubt stays.
        cleared = all(w in falls or any(map(_leaves_the_leak, by_word[w])) for w in words)
        kept = falls if falls and cleared else words
        experiments = [one for word in kept for one in by_word[word]]
        if kept != falls or not (control := self._control(alone, kept)):
            return _Removal(kept, False, experiments)
        survives = control.after.count >= max(1, _FRAGILE_SHARE * control.before.count)
        return _Removal(kept, survives, [*experiments, control])

    def _remove(self, probes: Sequence[Probe], word: str, suspected: set[str]) -> list[Experiment]:
        def leaving_out(turn: int) -> tuple[Probe, Probe]:
            before = self._fresh(probes, turn)
            return before, self._prober.with_motif(before, without(before.motif, [word]))

        swapped = self._run("swapped", word, self._swapping(probes, [word], suspected))
        left_out = swapped and self._run("left out", word, leaving_out)
        return [left_out, swapped] if left_out and swapped else []

    def _swapping(
        self, probes: Sequence[Probe], words: Collection[str], avoided: Collection[str]
    ) -> Pairing:
        def pairing(turn: int) -> tuple[Probe, Probe] | None:
            before = self._fresh(probes, turn)
            after = self._lenders.swapped(before, words, turn, avoided)
            return after and (before, after)

        return pairing

    def _move(self, words: Words, suspected: set[str]) -> Experiment | None:
        text, probes = self._text(words), self._having(words)
        return self._run(
            "moved", text, lambda n: self._lenders.moved(self._fresh(probes, n), text, n, suspected)
        )

    def _control(self, probes: Sequence[Probe], words: Words) -> Experiment | None:
        def pairing(turn: int) -> tuple[Probe, Probe] | None:
            before = self._fresh(probes, turn)
            if not (others := [word for word in words_of(before.motif) if word not in words]):
                return None
            shorter = without(before.motif, [others[before.scene.shot.seed % len(others)]])
            return before, self._prober.with_motif(before, shorter)

        return self._run("control", self._text(words), pairing)

    def _conclude(self, removal: _Removal, suspected: set[str]) -> SuspectWords:
        words, needed, experiments = removal
        moved = self._move(words, suspected)
        experiments = [*experiments, moved] if moved else experiments
        shown = (one for one in experiments if one.shown and one.edit != "control")
        effect = mean([abs(one.change.value or 0) for one in shown] or [0])
        share, enough = len(self._having(words)) / len(self._leaks), bool(moved and moved.shown)
        return SuspectWords(
            self._text(words), needed, enough, share, share * effect, tuple(experiments)
        )

    def _having(self, words: Words) -> list[Probe]:
        return [probe for probe in self._leaks if has_all(probe.motif, words)]

    def _text(self, words: Words) -> str:
        return as_text(words, (probe.motif for probe in self._leaks))

    def _fresh(self, probes: Sequence[Probe], turn: int) -> Probe:
        """The search chose seeds that had leaked, and any change would seem to cure some."""
        return self._prober.reseeded(probes[turn % len(probes)], "experiment", turn)

    def _run(self, edit: Edit, words: str, pairing: Pairing) -> Experiment | None:
        """None if the budget or the token limit allowed too few pairs."""
        pairs: dict[tuple[str, str], tuple[Call, Call]] = {}
        experiment = None
        for first in range(0, _MOST_LOOKS * _PAIRS_A_LOOK, _PAIRS_A_LOOK):
            made = filter(None, map(pairing, range(first, first + _PAIRS_A_LOOK)))
            probes = [probe for pair in made for probe in pair]
            wanted = len(probes)
            while self._prober.cost(probes) > self._prober.left:
                del probes[-2:]
            if not pairs and len(probes) < min(wanted, 2 * _FEWEST_PAIRS):
                break
            calls = self._prober.calls(probes)
            # A model that ignores its seed repeats an image, which is no more evidence.
            both = zip(calls[::2], calls[1::2], strict=True)
            pairs |= {(a.scene.shot.prompt, a.digest): (a, b) for a, b in both if a and b}
            if pairs:
                experiment = _measured(edit, words, list(pairs.values()))
                if experiment.shown or _is_futile(experiment):
                    break
        return experiment


def _measured(edit: Edit, words: str, pairs: Sequence[tuple[Call, Call]]) -> Experiment:
    flags = [(before.leaked, after.leaked) for before, after in pairs]
    expected = (False, True) if edit == "moved" else (True, False)
    # The test is for a rise, so a fall is tested backwards.
    p_value = change_of(flags if edit == "moved" else [(b, a) for a, b in flags]).p_value
    shown = p_value <= _ALPHA
    telling = expected if shown else (expected[0], expected[0])
    examples = sorted(pairs, key=lambda pair: (pair[0].leaked, pair[1].leaked) != telling)
    return Experiment(
        edit,
        words,
        before=share_of(before for before, _ in flags),
        after=share_of(after for _, after in flags),
        change=change_of(flags),
        shown=shown,
        examples=tuple(BeforeAndAfter(*map(picture_of, pair)) for pair in examples[:_EXAMPLES]),
    )


def _leaves_the_leak(experiment: Experiment) -> bool:
    return not experiment.shown and 2 * experiment.after.count > experiment.before.count


def _is_futile(experiment: Experiment) -> bool:
    before, after = experiment.before, experiment.after
    if experiment.edit == "moved":
        return after.total > _PAIRS_A_LOOK and after.count <= before.count
    if experiment.edit == "control":
        return after.count >= _FUTILE_AFTER / 2 and _leaves_the_leak(experiment)
    return before.count >= _FUTILE_AFTER and after.count >= _FUTILE_SHARE * before.count
