"""One metric's Entry Trials and Motif Duels, by the paper's rules. Each is measured once."""

import statistics
from contextlib import suppress
from typing import NamedTuple

from arena_bench.protocol.observation import MissingDataError, NeededScores, Observer, all_present
from arena_bench.protocol.paper.roster import choose_roster
from arena_bench.protocol.paper.rounds import Pair, RoundScores, Winner, round_winner
from arena_bench.protocol.records import EntryImage, EntryTrial
from arena_bench.protocol.schedule import Schedule


class RoundResult(NamedTuple):
    scores: RoundScores
    winner: Winner


def entry_needs(schedule: Schedule, metric: str, work: str) -> list[NeededScores]:
    return [NeededScores(shot, metric, (work,)) for shot in schedule.entry_shots(work)]


def duel_needs(schedule: Schedule, metric: str, pair: Pair) -> list[NeededScores]:
    return [NeededScores(scene.shot, metric, pair) for scene in schedule.duel(*pair)]


class Tournament:
    def __init__(
        self, metric: str, higher_is_closer: bool, schedule: Schedule, observer: Observer
    ) -> None:
        self.higher_is_closer = higher_is_closer
        self.entry_trials: dict[str, EntryTrial] = {}
        self._metric = metric
        self._schedule = schedule
        self._observer = observer

    def entry_trial(self, work: str) -> EntryTrial:
        if work not in self.entry_trials:
            needs = entry_needs(self._schedule, self._metric, work)
            seen = all_present(self._observer.observe(needs))
            images = tuple(
                EntryImage(*shot, one.image, one.scores[work])
                for shot, one in zip(self._schedule.entry_shots(work), seen, strict=True)
            )
            imitation = statistics.fmean(image.score for image in images)
            self.entry_trials[work] = EntryTrial(work, imitation, images)
        return self.entry_trials[work]

    def roster(self) -> tuple[str, ...]:
        """Ranks the whole collection. A work with a missing image is an error of its own case."""
        imitation, settings = {}, self._schedule.settings
        for work in self._schedule.works:
            with suppress(MissingDataError):
                imitation[work] = self.entry_trial(work).imitation
        first, higher = settings.must_test, self.higher_is_closer
        if settings.protect:
            own = {
                work: imitation[work] for work in imitation if self._schedule.works[work].protected
            }
            first = choose_roster(own, settings.roster // 2, first, higher)
        return choose_roster(imitation, settings.roster, first, higher)

    def rounds(self, pair: Pair) -> list[RoundResult]:
        seen = all_present(self._observer.observe(duel_needs(self._schedule, self._metric, pair)))
        scores = [(one.scores[pair[0]], one.scores[pair[1]]) for one in seen]
        delta = self._schedule.settings.delta
        return [RoundResult(one, round_winner(one, delta, self.higher_is_closer)) for one in scores]
