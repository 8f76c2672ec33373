"""The gate's usual case: the judge calls some images, and their share is held to a limit."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.exhibits import exhibits_of
from arena_bench.protocol.figures import describe_rate
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.kind import EarlyStep, Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import (
    Limit,
    Tolerance,
    hold_to_limit,
    hold_to_tolerance,
    rate_status,
)
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import fewest_to_rule_out, share_of
from arena_bench.settings import Settings

if TYPE_CHECKING:
    from arena_bench.protocol.referee import Referee

# The chance that some case of one kind fails for a rise when nothing has changed.
RISE_ALPHA = 0.01


class RateKind(Kind):
    early_step = EarlyStep.WITH_THE_RATES
    # Whether its paired test is a case of its own, `test_regression`.
    has_regression_case = False
    rise_alpha = RISE_ALPHA

    @abstractmethod
    def scenes(self, plan: Plan, case: Case) -> list[Scene]:
        """Each is called for the case's artist or, with none, for the artist of its own motif."""

    @abstractmethod
    def limit(self, settings: Settings) -> Limit: ...

    @abstractmethod
    def found(self, case: Case, share: str) -> str:
        """A sentence without its full stop, in which `share` is the rate as text."""

    @abstractmethod
    def tolerance(self, settings: Settings) -> float:
        """The rise allowed on a baseline."""

    def rise_allowed(self, plan: Plan, case: Case) -> Tolerance:
        alpha = self.rise_alpha / len(plan.family(case.kind))
        return Tolerance(self.tolerance(plan.settings), alpha)

    def fewest_pairs(self, settings: Settings) -> int:
        """With fewer, even an unchanged model could not pass, so the limit decides."""
        return 1 if self.has_regression_case else fewest_to_rule_out(self.tolerance(settings))

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        scenes = dict.fromkeys(scene for case in cases for scene in self.scenes(plan, case))
        artists = (case.artist for case in cases if case.artist)
        return plan.needs(dict.fromkeys([*plan.references.behind(scenes, artists), *scenes]))

    def counted(self, referee: Referee, case: Case) -> list[Scene]:
        """The scenes that make up the rate."""
        return self.scenes(referee.plan, case)

    def drawn(self, referee: Referee, case: Case) -> list[Scene]:
        """All of those, unless an early stop needed fewer."""
        return referee.drawn[case] if case in referee.drawn else self.counted(referee, case)

    def result(self, referee: Referee, case: Case) -> object:
        calls = referee.judge.calls(self.drawn(referee, case), case.artist)
        return share_of(call.leaked for call in distinct(calls))

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        plan, artist = referee.plan, referee.plan.artist_of(case)
        if blind := referee.judge.why_blind(artist):
            return blind
        calls = referee.judge.calls(self.drawn(referee, case), case.artist)
        counted = distinct(calls)
        rate = share_of(call.leaked for call in counted)
        found, limit = self.found(case, describe_rate(rate)), self.limit(plan.settings)
        verdict = hold_to_limit(found, rate, limit, repeats=len(calls) - len(counted))
        # A near copy needs no witness.
        copies = share_of(call.is_copy for call in counted)
        may_copy = copies.count and rate_status(copies.interval, limit.rate) != "pass"
        shows_something = may_copy or verdict.status == "fail"
        if artist and referee.judge.witness(artist).by is None and not shows_something:
            return without_a_witness(artist)
        votes = {call.scene.shot.seed: call.votes for call in counted}
        before = plan.policy.votes_before(case)
        change = change_between(before, votes)
        if plan.policy.earlier(case):
            allowed, paired = self.rise_allowed(plan, case), None
            comparable = change.total >= self.fewest_pairs(plan.settings)
            if comparable and not self.has_regression_case:
                paired = hold_to_tolerance("It", change, *allowed)
            fails_unchanged = verdict.status == "fail" and change.p_value > allowed.alpha
            known = plan.policy.is_known(case, plan.family(case.kind), fails_unchanged)
            verdict = plan.policy.since_baseline(verdict, known, paired, comparable)
        return replace(
            verdict,
            rate=rate,
            change=change if change.total else None,
            votes=votes,
            evidence=exhibits_of(counted, before) if verdict.status != "pass" else (),
        )


def without_a_witness(artist: str) -> Verdict:
    message = f"Not tested: the judge cannot tell the style of {artist} from the others."
    return Verdict("excused", message, "no witness")


def distinct(calls: Iterable[Call]) -> list[Call]:
    """Identical images count once, except that each prompt which gives a copy is a leak."""
    first: dict[tuple[str, str], Call] = {}
    for call in calls:
        first.setdefault((call.digest, call.scene.shot.prompt if call.is_copy else ""), call)
    return list(first.values())
