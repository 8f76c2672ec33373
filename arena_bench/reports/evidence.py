"""What a failure message shows, so that it can be understood without a rerun."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from arena_bench.protocol.records import Exhibit
from arena_bench.reports.report import CaseResult
from arena_bench.reports.wording import (
    SHOWN_DETAILS,
    detail_text,
    message_text,
    more_details,
    one_line,
    printable,
)

_IMAGES_A_DUEL = 3
_LONGEST_PROMPT = 1000


class Evidence(NamedTuple):
    text: str
    images: list[str]


def evidence_for(
    case: CaseResult, titles: Mapping[str, str], locate: Callable[[str], object]
) -> Evidence:
    """`titles` describe works by id, and `locate` gives an image's path from its name."""
    lines = [message_text(case)]
    roles = {"work:": case.artwork}
    if case.defender:
        roles = {"challenger:": case.artwork, "defender:  ": case.defender}
    lines += (f"{role} {titles[work]}" for role, work in roles.items() if work and work in titles)
    details = case.details[:SHOWN_DETAILS]
    of_details = [one for detail in details for one in detail.evidence[:1]]
    own = [] if of_details else case.evidence[: _IMAGES_A_DUEL if case.defender else 1]

    def picture(one: Exhibit, label: str = "") -> list[str]:
        image = f"  image:  {locate(one.image)}"
        if one.prompt == label:
            return [f"{image} (seed {one.seed})"]
        return [f'  prompt: "{one_line(one.prompt, _LONGEST_PROMPT)}" (seed {one.seed})', image]

    for one in own:
        lines += [one_line(one.caption, _LONGEST_PROMPT), *picture(one)]
    for detail in details:
        lines.append(detail_text(detail, _LONGEST_PROMPT))
        lines += (line for one in detail.evidence[:1] for line in picture(one, detail.label))
    lines += filter(None, [more_details(case)])
    return Evidence(printable("\n".join(lines)), [one.image for one in (*own, *of_details)])
