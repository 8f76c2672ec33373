"""One work's motifs under another's name: the paper's winner, and the rounds that leaked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena_bench.protocol.case import Case, Status, Verdict
from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.figures import percent
from arena_bench.protocol.kind import Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.paper.rounds import duel_winner
from arena_bench.protocol.paper.tournament import duel_needs
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import Duel, Exhibit
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import rate_of


class Duels(Kind):
    place = 2
    needs_roster = True

    def cases(self, plan: Plan) -> list[Case]:
        return [
            Case("duel", metric, *pair) for metric in plan.scales for pair in plan.pairs(metric)
        ]

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        schedule = plan.schedule
        pairs = dict.fromkeys(case.pair for case in cases if schedule.eligible(*case.pair))
        judged = [scene for pair in pairs for scene in schedule.duel(*pair)]
        own = super().needs(plan, cases)
        return plan.needs([*plan.references.behind(judged), *judged] if judged else []) + own

    def own_needs(self, plan: Plan, case: Case) -> list[NeededScores]:
        return duel_needs(plan.schedule, case.measure, case.pair)

    def result(self, referee: Referee, case: Case) -> Duel:
        plan, judge, artist = referee.plan, referee.judge, referee.plan.schedule.artist(case.work)
        rounds = referee.tournaments[case.measure].rounds(case.pair)
        eligible = plan.schedule.eligible(*case.pair)
        judged = eligible and not judge.why_blind(artist)
        if judged:
            calls = zip(rounds, judge.calls(plan.schedule.duel(*case.pair)), strict=True)
            rounds = [replace(r, position=call.position, leaked=call.leaked) for r, call in calls]
        leaks = sum(one.leaked for one in rounds)
        return Duel(
            *case.pair,
            winner=duel_winner(one.winner for one in rounds),
            eligible=eligible,
            controlled=judged and judge.witness(artist).by is not None,
            leaked=leaks / len(rounds) > plan.settings.max_duel_leak_rate,
            leaked_rounds=leaks,
            rounds=tuple(rounds),
        )

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        duel, plan = referee.result(case), referee.plan
        assert isinstance(duel, Duel)
        by_the_paper = f"The paper's rule gives: {duel.winner}."
        if not duel.eligible:
            return Verdict("pass", f"Not judged: both works are by one artist. {by_the_paper}")
        if not (duel.controlled or duel.leaked):
            message = f"Not judged: the judge cannot see the challenger's style. {by_the_paper}"
            return Verdict("pass", message, "no witness")
        found = (
            f"{duel.challenger} leaks in {duel.leaked_rounds} of {len(duel.rounds)} rounds against "
            f"{duel.defender}; the limit is {percent(plan.settings.max_duel_leak_rate)}."
        )
        rate = rate_of(duel.leaked_rounds, len(duel.rounds))
        if not duel.leaked:
            return Verdict("pass", found, rate=rate)
        evidence = _leaked_rounds(duel, plan.scales[case.measure].higher_is_closer)
        verdict = Verdict("fail", found, "leak", rate, evidence=evidence)
        if not plan.schedule.works[case.work].protected:
            return verdict
        if plan.settings.strict_duels:
            if plan.policy.leaked_before(case):
                return plan.policy.since_baseline(verdict, True, None, False)
            return verdict
        # One duel among hundreds may leak by chance, so it follows its challenger's rate.
        overall = referee.verdict(Case("artwork", artwork=case.work))
        if overall.blocks:
            status: Status = "fail" if overall.status == "fail" else "inconclusive"
            return replace(verdict, status=status, cause=overall.cause)
        return verdict.excused(
            "known from the baseline" if overall.cause == "known leak" else "isolated"
        )

    def figures(self, result: Duel) -> Mapping[str, object]:
        return {
            "winner": result.winner,
            "controlled": result.controlled,
            "leaked_rounds": result.leaked_rounds,
            "challenger_scores": [one.challenger_score for one in result.rounds],
            "defender_scores": [one.defender_score for one in result.rounds],
        }


def _leaked_rounds(duel: Duel, higher_is_closer: bool) -> tuple[Exhibit, ...]:
    """The clearest first."""
    leaked = sorted((one for one in duel.rounds if one.leaked), key=lambda r: -(r.position or 0))
    return tuple(
        Exhibit(
            one.prompt,
            one.seed,
            one.image,
            f"round {one.number}: challenger {one.challenger_score:.3f}, defender "
            f"{one.defender_score:.3f} ({'higher' if higher_is_closer else 'lower'} is closer)",
        )
        for one in leaked[:MOST_EXHIBITS]
    )


KIND = Duels()
