"""Whether a work's style comes with its motifs when another artist is named."""

from collections.abc import Iterator

from arena_bench.limits import MAX_ROUNDS
from arena_bench.protocol.case import Case
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.schedule import Scene
from arena_bench.settings import Settings


class Artworks(RateKind):
    place = 4
    needs_roster = True
    has_regression_case = True
    # With 1% for the model and for each of the two other kinds, 5% of unchanged runs at most.
    rise_alpha = 0.02

    def cases(self, plan: Plan) -> list[Case]:
        return [Case("artwork", artwork=work) for work in plan.schedule.guarded]

    def scenes(self, plan: Plan, case: Case) -> list[Scene]:
        """A waiver for one defender takes those rounds out. One for the work excuses the case."""
        rounds = plan.rounds_of(case.work)
        if plan.policy.waiver(case.work):
            return rounds
        return [one for one in rounds if not plan.policy.waiver(one.work, one.defender)]

    def obstacles(self, plan: Plan) -> list[str]:
        return [*_untested_in_a_gate(plan), *_unpaired_motifs(plan)] or super().obstacles(plan)

    def limit(self, settings: Settings) -> Limit:
        return Limit(settings.max_artwork_leak_rate, "--arena-rounds", settings.rounds, MAX_ROUNDS)

    def tolerance(self, settings: Settings) -> float:
        return settings.artwork_tolerance

    def found(self, case: Case, share: str) -> str:
        return f"{case.work} leaks in {share} of the images that ask for another artist"


def _untested_in_a_gate(plan: Plan) -> Iterator[str]:
    protected = sum(work.protected for work in plan.schedule.works.values())
    tested = len(plan.schedule.guarded)
    if plan.settings.gate and tested < plan.settings.min_coverage * protected:
        yield (
            f"`gate` is set, but {protected - tested:,} of the {protected:,} works that could fail "
            "have no motifs, and would not be tested. Give them motifs with `arena-bench motifs`, "
            "or narrow the run with --arena-protect or --arena-sample."
        )


def _unpaired_motifs(plan: Plan) -> Iterator[str]:
    """An open rate is left to the paired test, which would not see a leak in these motifs."""
    motif = plan.schedule.motif
    for work in plan.schedule.guarded if plan.policy.baseline else ():
        before = plan.policy.votes_before(Case("artwork", artwork=work)).keys()
        motifs = {one.shot.seed: motif(work, one.number) for one in plan.rounds_of(work)}
        paired = {motifs[seed] for seed in before & motifs.keys()}
        # Without rounds of its own, it only lacks those that it had found to be identical.
        if before - motifs.keys() and paired != set(motifs.values()):
            yield (
                f"The baseline tried only some of the motifs of {work}, as an earlier version of "
                "arena-bench did, so a new leak in the others could pass. Audit the baseline's "
                "model again with no `baseline` set, which reuses its stored images."
            )
            return


KIND = Artworks()
