"""A leaderboard in the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table

from arena_bench.reports.leaderboard import tables, words
from arena_bench.reports.leaderboard.board import Leaderboard
from arena_bench.reports.terminal import plain


def leaderboard_summary(board: Leaderboard) -> RenderableType:
    return Group(*_parts(board))


def _parts(board: Leaderboard) -> Iterator[RenderableType]:
    yield plain(words.headline(board), "bold")
    yield plain(words.WHAT_A_LEAK_IS)
    for group in board.groups:
        if title := words.group_title(board, group):
            yield plain(f"\n{title}", "bold")
        header, *rows = tables.standings(group, "\n")
        columns = (Column(heading, overflow="fold") for heading in header)
        table = Table(
            *columns, box=box.HORIZONTALS, pad_edge=False, show_lines=True, collapse_padding=True
        )
        for row in rows:
            table.add_row(*map(plain, row))
        yield table
        yield from (plain(f"- {note}") for note in words.notes(group))
    if board.cautions:
        yield plain(f"\n{words.NOT_COMPARABLE}", "bold")
        yield from (plain(f"- {caution}") for caution in board.cautions)
    yield plain(f"\n{words.HOW_TO_READ}", "dim")
