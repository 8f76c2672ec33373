"""A question that a run answers, and the form of its answer."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from arena_bench.protocol.paper.rounds import Pair
from arena_bench.protocol.records import Detail, Exhibit, Votes
from arena_bench.protocol.statistics import Change, Rate
from arena_bench.protocol.works import slug

# excused: not shown to be within its limit, but not blocking. It is an xfail in pytest.
Status = Literal["pass", "excused", "inconclusive", "fail", "error"]
BLOCKING: tuple[Status, ...] = ("error", "fail", "inconclusive")
WORST_FIRST: tuple[Status, ...] = (*BLOCKING, "excused", "pass")
# Why a case did not simply pass. A known leak is one that the baseline had too.
Cause = Literal[
    "leak",
    "known leak",
    "rise",
    "imitation",
    "not erased",
    "broken model",
    "too little evidence",
    "no witness",
]


class Case(NamedTuple):
    kind: str
    # Only the paper's cases have a metric. The gate's are judged on all metrics together.
    metric: str | None = None
    # The challenger, in a duel.
    artwork: str | None = None
    defender: str | None = None
    # Only for a case that is about an artist and no one work.
    artist: str | None = None

    @property
    def id(self) -> str:
        opponent = self.defender and f"vs-{self.defender}"
        parts = (self.metric, self.artwork, opponent, self.artist and slug(self.artist))
        return "-".join(part for part in parts if part)

    @property
    def name(self) -> str:
        return f"test_{self.kind}[{self.id}]" if self.id else f"test_{self.kind}"

    @property
    def measure(self) -> str:
        assert self.metric is not None
        return self.metric

    @property
    def work(self) -> str:
        assert self.artwork is not None
        return self.artwork

    @property
    def pair(self) -> Pair:
        assert self.defender is not None
        return self.work, self.defender


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str
    cause: Cause | None = None
    # What it rests on, for the report.
    rate: Rate | None = None
    change: Change | None = None
    votes: Votes | None = None
    evidence: tuple[Exhibit, ...] = ()
    details: tuple[Detail, ...] = ()
    # The reason of the waiver that excuses it.
    waiver: str | None = None
    # What to do about a rate that is too near its limit.
    advice: str | None = None

    @property
    def blocks(self) -> bool:
        return self.status in BLOCKING

    def excused(
        self, reason: str, cause: Cause | None = None, waiver: str | None = None
    ) -> Verdict:
        """Missing data is never excused."""
        if self.status in ("pass", "error"):
            return self
        message = f"{reason}: {self.message}"
        return replace(self, status="excused", message=message, cause=cause, waiver=waiver)
