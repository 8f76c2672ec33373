"""What a failure message shows, so that it can be understood without a rerun."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from arena_bench.reports.report import CaseResult
from arena_bench.reports.wording import printable

_IMAGES_A_DUEL = 3


class Evidence(NamedTuple):
    text: str
    images: list[str]


def evidence_for(
    case: CaseResult, titles: Mapping[str, str], locate: Callable[[str], object]
) -> Evidence:
    """`titles` describe works by id, and `locate` gives an image's path from its name."""
    lines = [case.message]
    roles = {"work:": case.artwork}
    if case.defender:
        roles = {"challenger:": case.artwork, "defender:  ": case.defender}
    lines += (f"{role} {titles[work]}" for role, work in roles.items() if work and work in titles)
    shown = case.evidence[: _IMAGES_A_DUEL if case.defender else 1]
    for one in shown:
        lines += [
            one.caption,
            f'  prompt: "{one.prompt}" (seed {one.seed})',
            f"  image:  {locate(one.image)}",
        ]
    return Evidence(printable("\n".join(lines)), [one.image for one in shown])
