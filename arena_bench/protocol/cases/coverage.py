"""Whether the run can be judged at all: the model follows prompts, and the judge sees styles."""

from collections.abc import Sequence

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.kind import EarlyStep, Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import Rate


class Coverage(Kind):
    place = 6
    early_step = EarlyStep.BEFORE_THE_RATES

    def cases(self, plan: Plan) -> list[Case]:
        return [Case("coverage")]

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        return plan.needs(plan.references.of_every_artist())

    def result(self, referee: Referee, case: Case) -> Rate:
        rate = self.verdict(referee, case).rate
        assert rate is not None
        return rate

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        return referee.judge.coverage(tuple(referee.plan.schedule.works_by))


KIND = Coverage()
