"""Parts of a finding as lines of text, for the views that have no pictures."""

from collections.abc import Sequence

from arena_bench.protocol.records import Picture
from arena_bench.reports.telling.parts import Account, Line
from arena_bench.reports.wording import SHOWN_DETAILS, one_line

TO_EXPLAIN = "To find what brings the leak"
TO_REPEAT = "To repeat this test"


def prompt_text(picture: Picture, longest: int) -> str:
    return f'Prompt: "{one_line(picture.prompt, longest)}" (seed {picture.seed})'


def line_text(line: Line, longest: int) -> str:
    return f'{line.status.capitalize()}, {line.share}: "{one_line(line.label, longest)}"'


def more_lines(lines: Sequence[Line]) -> str:
    left = len(lines) - SHOWN_DETAILS
    return f"The report has {left:,} more of these." if left > 0 else ""


def commands_of(account: Account) -> list[tuple[str, str]]:
    """Each that can run, after its purpose."""
    commands = ((TO_EXPLAIN, account.explain), (TO_REPEAT, account.repeat))
    return [(purpose, command) for purpose, command in commands if command]
