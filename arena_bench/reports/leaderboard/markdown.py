"""`leaderboard.md`."""

from collections.abc import Iterable, Iterator, Sequence

from arena_bench.reports.leaderboard import tables, words
from arena_bench.reports.leaderboard.board import Leaderboard, Scale
from arena_bench.reports.markdown import escaped, markdown_table
from arena_bench.reports.wording import WHAT_A_FINDING_MEANS

_MOST_ARTISTS = 10
_LONGEST_SENTENCE = 2000


def leaderboard_markdown(board: Leaderboard) -> str:
    return "\n\n".join(filter(None, _blocks(board))) + "\n"


def _blocks(board: Leaderboard) -> Iterator[str]:
    yield f"## arena-bench leaderboard: {escaped(words.headline(board))}"
    yield words.WHAT_A_LEAK_IS
    for group in board.groups:
        if title := words.group_title(board, group):
            yield f"### {escaped(title)}"
        yield _grid(tables.standings(group, ", "))
        yield _list(words.notes(group))
    yield words.HOW_TO_READ
    if board.cautions:
        yield f"### {words.NOT_COMPARABLE}"
        yield _list(board.cautions)
    yield f"### {words.BY_ARTIST}"
    yield _grid(tables.by_artist(board, _MOST_ARTISTS))
    yield words.more_artists(board, _MOST_ARTISTS)
    for scale in board.scales:
        yield from _papers_results(scale)
    yield "### The runs"
    yield _grid(tables.runs(board))
    yield f"The plots are in `leaderboard.html`. {WHAT_A_FINDING_MEANS}"


def _papers_results(scale: Scale) -> Iterator[str]:
    yield f"### The paper's results: {escaped(scale.title)}"
    yield words.NO_LIMIT_APPLIES
    parts = {
        f"Imitation scores ({scale.closer} is closer)": tables.imitation(scale),
        "Delta sweep: duels won by challengers": tables.sweep(scale, "challenger"),
        "Delta sweep: duels won by defenders": tables.sweep(scale, "defender"),
    } | {
        f"Influence Ledger of {tables.marked_name(one)}": tables.ledger(one, metric)
        for one, metric in scale.metrics.items()
    }
    for title, rows in parts.items():
        if grid := _grid(rows):
            yield f"#### {escaped(title)}\n\n{grid}"


def _grid(rows: Iterable[Sequence[str]]) -> str:
    header, *body = ([escaped(cell) for cell in row] for row in rows)
    return markdown_table(header, body) if body else ""


def _list(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(one, _LONGEST_SENTENCE)}" for one in sentences)
