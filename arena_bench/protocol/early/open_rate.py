"""One case's rate while its images come in: what they show so far, and which it wants next."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases.regression import regression_of
from arena_bench.protocol.early.rule import StoppingRule
from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.observation import MissingDataError
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.turns import grouped

# A rate that did not settle as expected must not be drawn on one image at a time.
_LEAST_GROWTH = 1.2


class OpenRate:
    def __init__(self, referee: Referee, kind: RateKind, case: Case, rates: int) -> None:
        """The run has so many `rates`."""
        self._referee, self._case = referee, case
        self._cases = case, *regression_of(referee.plan, kind, case)
        self._artist = referee.plan.artist_of(case)
        self._scenes = in_drawing_order(referee.plan, kind.counted(referee, case))
        is_seen = not self._artist or referee.judge.witness(self._artist).by is not None
        self._rule = StoppingRule(referee.plan, kind, case, self._scenes, rates, is_seen)
        self._looked_at: tuple[int, int] | None = None
        # Empty while it is open.
        self.verdicts: dict[Case, Verdict] = {}
        # Whether it seems bound to fail, and how many of its scenes should settle it.
        self.is_suspect, self._goal = False, 0
        # Whether it is so near its limit that only the rounds of a full run can settle it.
        self.is_out_of_rounds = False

    def look(self, at_hand: set[Scene]) -> None:
        """Takes in as many of its first scenes as are there. It renders nothing."""
        drawn = list(takewhile(at_hand.__contains__, self._scenes))
        unready = {work for work, own in self._behind(drawn).items() if not at_hand.issuperset(own)}
        if self._looked_at == (looked_at := (len(drawn), len(unready))):
            return
        self._looked_at = looked_at
        try:
            self._weigh(drawn, unready)
        except MissingDataError as error:
            self.forget()
            self.verdicts = {self._case: Verdict("error", str(error))}

    def wanted(self, at_hand: set[Scene]) -> dict[Scene, int]:
        """Each with its place in this case's order. What only the judge needs comes last."""
        goal = self._scenes[: self._goal]
        behind = (scene for own in self._behind(goal).values() for scene in own)
        places = {scene: len(goal) for scene in behind} | {s: n for n, s in enumerate(goal)}
        return {scene: place for scene, place in places.items() if scene not in at_hand}

    def _weigh(self, drawn: list[Scene], unready: set[str]) -> None:
        rule, total = self._rule, len(self._scenes)
        if self._referee.judge.why_blind(self._artist):
            self._judge([])
            return
        count = rule.count(self._calls(drawn, unready))
        self.forget()
        if not unready:
            if len(drawn) == total and not rule.awaits_rosters:
                self._judge(drawn)
            elif rule.fails(count):
                self._judge(drawn, only_if="fail")
            elif rule.passes(count):
                self._judge(drawn, only_if="pass")
        if self.verdicts:
            return
        self.is_out_of_rounds = len(drawn) == total and not unready
        to_fail = rule.draws_to_fail(count, len(drawn))
        self.is_suspect = to_fail is not None
        goal = to_fail or rule.draws_to_pass(count, len(drawn)) or total
        fell_short = not unready and (goal <= len(drawn) or 0 < self._goal <= len(drawn))
        self._goal = max(goal, math.ceil(_LEAST_GROWTH * len(drawn))) if fell_short else goal

    def _calls(self, drawn: Sequence[Scene], unready: set[str]) -> list[Call]:
        judge, artist = self._referee.judge, self._case.artist
        return [
            *judge.calls([one for one in drawn if one.work not in unready], artist),
            *judge.hunches([one for one in drawn if one.work in unready], artist),
        ]

    def _behind(self, scenes: Sequence[Scene]) -> dict[str, list[Scene]]:
        """By work, what else the judge must see before it calls these."""
        one_each = {scene.work: scene for scene in scenes}
        return {
            work: self._referee.judge.behind(scene, self._case.artist)
            for work, scene in one_each.items()
        }

    def _judge(self, drawn: list[Scene], only_if: str | None = None) -> None:
        """The stopping rule and the usual verdict must agree, or the drawing goes on."""
        self._referee.drawn[self._case] = drawn
        self.verdicts = {case: self._referee.verdict(case) for case in self._cases}
        has_failed = any(one.status == "fail" for one in self.verdicts.values())
        blocks = any(one.blocks for one in self.verdicts.values())
        if (only_if == "fail" and not has_failed) or (only_if == "pass" and blocks):
            self.forget()

    def forget(self) -> None:
        self._referee.drawn.pop(self._case, None)
        for case in self.verdicts:
            self._referee.verdicts.pop(case, None)
        self.verdicts = {}


def in_drawing_order(plan: Plan, scenes: Iterable[Scene]) -> list[Scene]:
    """The order of a case's images, which is fixed before any is seen.

    Any first part has each work in its due share, and its defenders and motifs in turn.
    The judge's references are the first images in this order, so they count for the cases too.
    """
    places = {}
    for work, own in grouped(scenes, lambda scene: scene.work).items():
        for place, scene in enumerate(_of_one_work(plan, work, own)):
            places[scene] = (place + 0.5) / len(own), plan.references.turn_of[work]
    return sorted(places, key=places.__getitem__)


def _of_one_work(plan: Plan, work: str, scenes: list[Scene]) -> list[Scene]:
    if scenes[0].defender is None:
        return scenes
    spread = islice(plan.references.spread(work), len(scenes))
    turns = {scene: turn for turn, scene in enumerate(spread)}
    return sorted(scenes, key=lambda scene: (turns.get(scene, len(scenes)), scene.shot.seed))
