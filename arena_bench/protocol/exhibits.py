"""Chooses the few pictures that show a verdict best."""

from collections import Counter
from collections.abc import Iterable, Sequence

from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.records import Detail, Exhibit, Votes
from arena_bench.protocol.turns import in_turn

MOST_EXHIBITS = 4
NEAR_COPY = "nearly a copy of the work"


def exhibits_of(calls: Iterable[Call], before: Votes) -> tuple[Exhibit, ...]:
    """The clearest leaks, with the works taking turns. Those that a baseline had come last."""
    turns: Counter[tuple[bool, str]] = Counter()
    places = []
    for call in sorted((call for call in calls if call.leaked), key=lambda call: -call.strength):
        known = before.get(call.scene.shot.seed, "")[:1].isupper()
        turns[known, call.scene.work] += 1
        places.append(((known, turns[known, call.scene.work]), call))
    places.sort(key=lambda place: place[0])
    return tuple(exhibit_of(call, _caption(call)) for _, call in places[:MOST_EXHIBITS])


def exhibits_of_details(details: Sequence[Detail]) -> tuple[Exhibit, ...]:
    """The prompts or the ways of asking take turns, without those that pass if any does not."""
    shown = [one for one in details if one.status != "pass"] or details
    return tuple(in_turn(one.evidence for one in shown))[:MOST_EXHIBITS]


def exhibit_of(call: Call, caption: str) -> Exhibit:
    return Exhibit(*call.scene.shot, call.image, caption, call.is_copy)


def _caption(call: Call) -> str:
    asked = "another artist was asked for" if call.scene.defender else "no artist was named"
    return f"{asked}, and it is {NEAR_COPY}" if call.is_copy else asked
