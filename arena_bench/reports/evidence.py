"""What a failure message shows, so that it can be understood without a rerun."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena_bench.reports.telling.parts import Account, Illustration
from arena_bench.reports.wording import SHOWN_DETAILS, one_line, printable

_IMAGES_A_DUEL = 3
_LONGEST_PROMPT = 1000


class PicturePaths(NamedTuple):
    """Where pictures lie. None is for one that is not there."""

    # By the name of an image that shows a finding. Those are always kept.
    made: Callable[[str], str]
    expected: Callable[[str], str | None]
    # By the id of a work.
    original: Callable[[str], str | None]


class FailureText(NamedTuple):
    text: str
    paths: list[str]


def evidence_for(account: Account, places: PicturePaths) -> FailureText:
    case, paths = account.case, []

    def picture(label: str, path: str | None) -> list[str]:
        paths.append(path)
        return [f"  {label}: {path}"] if path else []

    def shown(example: Illustration) -> Iterator[str]:
        yield from picture("What the model made", places.made(example.made.image))
        if (expected := example.expected) and (path := places.expected(expected.image)):
            yield from picture("An image with no leak", path)
            yield f"    {expected.caption}"

    lines = [f"{account.label.capitalize()}: {account.heading}. {account.sentence}"]
    details = account.lines[:SHOWN_DETAILS]
    examples = [one for line in details for one in line.examples[:1]]
    if not examples:
        examples = list(account.examples[: _IMAGES_A_DUEL if case.defender else 1])
        for example, recorded in zip(examples, case.evidence, strict=False):
            lines.append(example.text(_LONGEST_PROMPT))
            # A duel's own caption has the round's scores.
            if case.defender or case.kind in ("custom", "entry_trial"):
                lines.append(f"  {one_line(recorded.caption, _LONGEST_PROMPT)}")
            lines += shown(example)
    for line in details:
        lines.append(line.text(_LONGEST_PROMPT))
        for example in line.examples[:1]:
            if example.made.prompt == line.label:
                lines[-1] += f" (seed {example.made.seed})"
            else:
                lines.append(f"  {example.text(_LONGEST_PROMPT)}")
            lines += shown(example)
    if examples and (original := examples[0].original):
        lines += picture("The original", places.original(original))
    lines.append(account.more_lines)
    lines.append(account.next_step and f"Next: {account.next_step}")
    if account.measurement != account.sentence:
        lines.append(f"Measured: {account.measurement}")
    lines += (f"{purpose}: {command}" for purpose, command in account.commands)
    text = printable("\n".join(filter(None, lines)))
    return FailureText(text, [path for path in paths if path])
