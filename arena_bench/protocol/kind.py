"""What a kind of case must say about itself. The modules in `cases` fill this in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan, roster_obstacles

if TYPE_CHECKING:
    from arena_bench.protocol.referee import Referee


class EarlyStep(Enum):
    """When an early stop judges a kind's cases."""

    # They are cheap, or the rates cannot be judged without them.
    BEFORE_THE_RATES = auto()
    # A part of their images can settle them.
    WITH_THE_RATES = auto()
    AFTER_THE_RATES = auto()


class Kind(ABC):
    # Cases run in this order.
    place: int
    # Whether its cases, or their images, wait for the Entry Trials.
    needs_roster = False
    # Whether its images may be too many to hold, so that it asks for them a few at a time.
    streams = False
    early_step = EarlyStep.AFTER_THE_RATES
    # Whether a waiver that names its artist excuses a case.
    is_waivable = True

    @abstractmethod
    def cases(self, plan: Plan) -> list[Case]: ...

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        """What these cases will ask for, in about that order."""
        return [need for case in cases for need in self.own_needs(plan, case)]

    def own_needs(self, plan: Plan, case: Case) -> list[NeededScores]:
        """The images whose time is this case's. Only a benchmark case has any."""
        return []

    def obstacles(self, plan: Plan) -> list[str]:
        """Why its cases could never pass or never fail. Asked before anything is rendered."""
        return roster_obstacles(plan) if self.needs_roster else plan.references.obstacles()

    @abstractmethod
    def result(self, referee: Referee, case: Case) -> object:
        """The measurement that the verdict rests on."""

    @abstractmethod
    def verdict(self, referee: Referee, case: Case) -> Verdict:
        """Before any waiver."""

    def figures(self, result: Any) -> Mapping[str, object]:
        """For a benchmark's `extra_info`."""
        return {}


def needs_ahead(plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
    """What can be planned at once. For a kind that streams, that is the judge's references."""
    streamed = dict.fromkeys(case for case in cases if kind_named(case.kind).streams)
    needs = plan.needs_of(case for case in cases if case not in streamed)
    if streamed:
        artists = (case.artist for case in streamed if case.artist)
        needs += plan.needs(plan.references.behind([], artists))
    return list(dict.fromkeys(needs))
