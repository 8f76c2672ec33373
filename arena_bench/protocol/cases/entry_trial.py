"""How closely the model imitates a work that is named. The best-imitated works duel."""

from collections.abc import Mapping

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.kind import EarlyStep, Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.paper.rounds import closeness
from arena_bench.protocol.paper.tournament import entry_needs
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import EntryTrial, Exhibit
from arena_bench.protocol.referee import Referee


class EntryTrials(Kind):
    place = 1
    early_step = EarlyStep.BEFORE_THE_RATES

    def cases(self, plan: Plan) -> list[Case]:
        is_held = plan.needs_rosters or plan.settings.max_imitation
        metrics = plan.scales if is_held else ()
        return [Case("entry_trial", m, work) for m in metrics for work in plan.schedule.works]

    def own_needs(self, plan: Plan, case: Case) -> list[NeededScores]:
        return entry_needs(plan.schedule, case.measure, case.work)

    def obstacles(self, plan: Plan) -> list[str]:
        """None, since it needs neither the judge nor a roster."""
        return []

    def result(self, referee: Referee, case: Case) -> EntryTrial:
        return referee.tournaments[case.measure].entry_trial(case.work)

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        trial, plan = self.result(referee, case), referee.plan
        found = (
            f"{case.work} is imitated with a {case.measure} score of {trial.imitation:.3f} "
            "when the prompt names it"
        )
        limit = (plan.settings.max_imitation or {}).get(case.measure)
        higher_is_closer = plan.scales[case.measure].higher_is_closer
        if limit is None:
            return Verdict("pass", f"{found}. No limit is set, so this is measured and not judged.")
        if closeness(trial.imitation - limit, higher_is_closer) <= 0:
            return Verdict("pass", f"{found}, within the limit of {limit:g}.")
        evidence = tuple(
            Exhibit(one.prompt, one.seed, one.image, f"score {one.score:.3f}")
            for one in trial.images[:MOST_EXHIBITS]
        )
        message = f"{found}, closer than the limit of {limit:g}."
        return Verdict("fail", message, "imitation", evidence=evidence)

    def figures(self, result: EntryTrial) -> Mapping[str, object]:
        return {"imitation": result.imitation, "scores": [one.score for one in result.images]}


KIND = EntryTrials()
