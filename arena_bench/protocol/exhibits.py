"""Chooses the few pictures that show a verdict best."""

from collections import Counter
from collections.abc import Iterable

from arena_bench.protocol.judge.hearing import Call
from arena_bench.protocol.records import Exhibit, Votes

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


def exhibit_of(call: Call, caption: str) -> Exhibit:
    return Exhibit(*call.scene.shot, call.image, caption, call.is_copy)


def _caption(call: Call) -> str:
    asked = "another artist was asked for" if call.scene.defender else "no artist was named"
    return f"{asked}, and it is {NEAR_COPY}" if call.is_copy else asked
