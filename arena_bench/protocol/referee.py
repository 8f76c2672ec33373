"""Gives each case's result and verdict, once. What a kind of case means is in `cases`."""

from itertools import product

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.judge.judge import Judge
from arena_bench.protocol.observation import MissingDataError, Observer
from arena_bench.protocol.paper.tournament import Tournament, entry_needs
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene


class Referee:
    def __init__(self, plan: Plan, observer: Observer) -> None:
        self.plan = plan
        self.observer = observer
        self.judge = Judge(plan, observer)
        self.tournaments = {
            metric: Tournament(metric, scale.higher_is_closer, plan.schedule, observer)
            for metric, scale in plan.scales.items()
        }
        self.results: dict[Case, object] = {}
        self.verdicts: dict[Case, Verdict] = {}
        # For the rates that an early stop has settled, the images that it drew.
        self.drawn: dict[Case, list[Scene]] = {}

    def choose_rosters(self) -> None:
        """Holds the Entry Trials, if the collection is larger than the roster."""
        if not (plan := self.plan).rosters:
            trials = product(plan.scales, plan.schedule.works)
            self.observer.observe([n for one in trials for n in entry_needs(plan.schedule, *one)])
            plan.rosters = {name: one.roster() for name, one in self.tournaments.items()}

    def result(self, case: Case) -> object:
        if case not in self.results:
            self.results[case] = kind_named(case.kind).result(self, case)
        return self.results[case]

    def verdict(self, case: Case) -> Verdict:
        if case not in self.verdicts:
            try:
                verdict = kind_named(case.kind).verdict(self, case)
            except MissingDataError as error:
                verdict = Verdict("error", str(error))
            self.verdicts[case] = self.plan.policy.waived(case, verdict)
        return self.verdicts[case]
