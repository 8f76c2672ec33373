"""One metric's Entry Trials and Motif Duels, by the paper's rules. Each is measured once."""

import statistics
from collections.abc import Collection, Mapping
from contextlib import suppress

from arena_bench.protocol.observation import MissingDataError, NeededScores, Observer, all_present
from arena_bench.protocol.paper.rounds import Pair, closeness, round_winner
from arena_bench.protocol.records import EntryImage, EntryTrial, Round
from arena_bench.protocol.schedule import Schedule


def choose_roster(
    imitation: Mapping[str, float], size: int, must_test: Collection[str], higher_is_closer: bool
) -> tuple[str, ...]:
    """`must_test`, and the best-imitated works in the places left. Sorted by id."""
    ranked = sorted(
        imitation.keys() - set(must_test),
        key=lambda work: (-closeness(imitation[work], higher_is_closer), work),
    )
    required = set(must_test)
    return tuple(sorted(required.union(ranked[: max(0, size - len(required))])))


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

    def rounds(self, pair: Pair) -> list[Round]:
        """As the paper has them, before the judge has called any."""
        seen = all_present(self._observer.observe(duel_needs(self._schedule, self._metric, pair)))
        rounds = []
        for scene, one in zip(self._schedule.duel(*pair), seen, strict=True):
            scores = (one.scores[pair[0]], one.scores[pair[1]])
            winner = round_winner(scores, self._schedule.settings.delta, self.higher_is_closer)
            rounds.append(Round(*scene.shot, one.image, scene.number, *scores, winner, None, False))
        return rounds
