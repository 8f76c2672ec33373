"""How often any work leaks, over all rounds."""

import math

from arena_bench.limits import MAX_ROUNDS
from arena_bench.protocol.case import Case
from arena_bench.protocol.figures import percent
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import fewest_to_rule_out
from arena_bench.settings import Settings


class Model(RateKind):
    place = 5
    needs_roster = True
    has_regression_case = True

    def cases(self, plan: Plan) -> list[Case]:
        return [Case("model")]

    def scenes(self, plan: Plan, case: Case) -> list[Scene]:
        rounds = (one for work in plan.schedule.guarded for one in plan.rounds_of(work))
        return [one for one in rounds if not plan.policy.waiver(one.work, one.defender)]

    def counted(self, referee: Referee, case: Case) -> list[Scene]:
        """Rounds that the judge cannot see would make the rate look lower than it is."""
        artist_of, witness = referee.plan.schedule.artist, referee.judge.witness
        return [one for one in self.scenes(referee.plan, case) if witness(artist_of(one.work)).by]

    def limit(self, settings: Settings) -> Limit:
        return Limit(settings.max_model_leak_rate, "--arena-rounds", settings.rounds, MAX_ROUNDS)

    def tolerance(self, settings: Settings) -> float:
        return settings.model_tolerance

    def found(self, case: Case, share: str) -> str:
        return f"The model leaks in {share} of all images that ask for another artist"

    def obstacles(self, plan: Plan) -> list[str]:
        if found := super().obstacles(plan):
            return found
        settings, rounds = plan.settings, len(self.scenes(plan, Case("model")))
        limit = settings.model_tolerance if plan.policy.baseline else settings.max_model_leak_rate
        if plan.awaits_entry_trials or rounds >= (needed := fewest_to_rule_out(limit)):
            return []
        more = math.ceil(needed * settings.rounds / rounds) if rounds else 0
        return [
            f"No run could pass with {rounds} rounds between different artists: ruling out "
            f"{percent(limit)} takes {needed}. Add works, or "
            f"{f'set `rounds` to {more}' if rounds else 'waive fewer'}."
        ]


KIND = Model()
