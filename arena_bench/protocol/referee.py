"""Gives each case's result and verdict, once. What a kind of case means is in `cases`."""

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.evidence import Evidence, MissingDataError
from arena_bench.protocol.judge.judge import Judge
from arena_bench.protocol.paper.tournament import Tournament
from arena_bench.protocol.plan import Plan


class Referee:
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        self.plan = plan
        self.evidence = evidence
        self.judge = Judge(plan, evidence)
        self.tournaments = {
            metric: Tournament(metric, scale.higher_is_closer, plan.schedule, evidence)
            for metric, scale in plan.scales.items()
        }
        self.results: dict[Case, object] = {}
        self.verdicts: dict[Case, Verdict] = {}

    def choose_rosters(self) -> None:
        """Holds the Entry Trials, if the collection is larger than the roster."""
        if self.plan.awaits_entry_trials:
            self.plan.rosters = {name: one.roster() for name, one in self.tournaments.items()}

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
