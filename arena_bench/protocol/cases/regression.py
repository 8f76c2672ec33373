"""Whether leakage rose since the baseline: overall, and for each work."""

from collections.abc import Sequence
from dataclasses import replace

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import artwork, model
from arena_bench.protocol.kind import EarlyStep, Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import hold_to_tolerance
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import Change, change_of


class Regressions(Kind):
    place = 7
    needs_roster = True
    early_step = EarlyStep.WITH_THE_RATES

    def cases(self, plan: Plan) -> list[Case]:
        works = (None, *plan.schedule.guarded) if plan.policy.baseline else ()
        return [Case("regression", artwork=work) for work in works]

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        return plan.needs_of(map(_rate_behind, cases))

    def obstacles(self, plan: Plan) -> list[str]:
        return plan.obstacles(["artwork", "model"]) if plan.policy.baseline else []

    def result(self, referee: Referee, case: Case) -> Change:
        return referee.verdict(_rate_behind(case)).change or change_of([])

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        plan, behind = referee.plan, _rate_behind(case)
        rate = referee.verdict(behind)
        if rate.change is None:
            if rate.votes is None:
                return rate
            return Verdict(
                "excused", f"The baseline has no rounds to pair, so {behind.name} decides."
            )
        subject = f"The leak rate of {case.work}" if case.artwork else "The model's leak rate"
        kind = artwork.KIND if case.artwork else model.KIND
        verdict = hold_to_tolerance(subject, rate.change, *kind.rise_allowed(plan, behind))
        return replace(verdict, evidence=rate.evidence) if verdict.blocks else verdict


def regression_of(plan: Plan, kind: RateKind, case: Case) -> list[Case]:
    """The case that holds this rate's paired test, if it has one."""
    has_one = plan.policy.baseline and kind.has_regression_case
    return [Case("regression", artwork=case.artwork)] if has_one else []


def _rate_behind(case: Case) -> Case:
    return Case("artwork" if case.artwork else "model", artwork=case.artwork)


KIND = Regressions()
