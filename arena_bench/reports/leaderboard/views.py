"""A leaderboard in the terminal, as `leaderboard.md` and as `leaderboard.html`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from rich import box
from rich.console import RenderableType

from arena_bench.protocol.figures import percent
from arena_bench.reports.leaderboard import words
from arena_bench.reports.leaderboard.board import Leaderboard, MetricComparison
from arena_bench.reports.markdown import escaped, markdown_table
from arena_bench.reports.page.charts import PENS, Axis, Plot, Point, line_chart
from arena_bench.reports.page.rendering import render
from arena_bench.reports.terminal import plain, plain_table
from arena_bench.reports.wording import WHAT_A_FINDING_MEANS, WHAT_A_LEAK_IS

_MOST_ARTISTS = 10
_LONGEST_SENTENCE = 2000
_BINS = 8
_Lines = Mapping[str, Sequence[Point]]


def leaderboard_summary(board: Leaderboard) -> Iterator[RenderableType]:
    yield plain(words.headline(board), "bold")
    yield plain(WHAT_A_LEAK_IS)
    for group in board.groups:
        if title := words.group_title(board, group):
            yield plain(f"\n{title}", "bold")
        header, *rows = words.standings(group, "\n")
        yield plain_table(header, rows, box=box.HORIZONTALS, show_lines=True, collapse_padding=True)
        yield from (plain(f"- {note}") for note in words.notes(group))
    if board.cautions:
        yield plain(f"\n{words.NOT_COMPARABLE}", "bold")
        yield from (plain(f"- {caution}") for caution in board.cautions)
    yield plain(f"\n{words.HOW_TO_READ}", "dim")


def leaderboard_markdown(board: Leaderboard) -> str:
    return "\n\n".join(filter(None, _blocks(board))) + "\n"


def _blocks(board: Leaderboard) -> Iterator[str]:
    yield f"## arena-bench leaderboard: {escaped(words.headline(board))}"
    yield WHAT_A_LEAK_IS
    for group in board.groups:
        if title := words.group_title(board, group):
            yield f"### {escaped(title)}"
        yield _grid(words.standings(group, ", "))
        yield _list(words.notes(group))
    yield words.HOW_TO_READ
    if board.cautions:
        yield f"### {words.NOT_COMPARABLE}"
        yield _list(board.cautions)
    yield f"### {words.BY_ARTIST}"
    yield _grid(words.by_artist(board, _MOST_ARTISTS))
    yield words.more_artists(board, _MOST_ARTISTS)
    for compared in board.comparisons:
        yield from _papers_results(compared)
    yield "### The runs"
    yield _grid(words.runs(board))
    yield f"The plots are in `leaderboard.html`. {WHAT_A_FINDING_MEANS}"


def _papers_results(compared: MetricComparison) -> Iterator[str]:
    yield f"### The paper's results: {escaped(compared.title)}"
    yield words.NO_LIMIT_APPLIES
    parts = {
        f"Imitation scores ({compared.closer} is closer)": words.imitation(compared),
        "Delta sweep: duels won by challengers": words.sweep(compared, "challenger"),
        "Delta sweep: duels won by defenders": words.sweep(compared, "defender"),
    } | {
        f"Influence Ledger of {words.marked_name(one)}": words.ledger(one, metric)
        for one, metric in compared.metrics.items()
    }
    for title, rows in parts.items():
        if grid := _grid(rows):
            yield f"#### {escaped(title)}\n\n{grid}"


def _grid(rows: Iterable[Sequence[str]]) -> str:
    header, *body = ([escaped(cell) for cell in row] for row in rows)
    return markdown_table(header, body) if body else ""


def _list(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(one, _LONGEST_SENTENCE)}" for one in sentences)


def leaderboard_page(board: Leaderboard, links: Mapping[int, str]) -> bytes:
    """`links` lead to the models' own pages, by number."""
    return render(
        "leaderboard.html",
        ("base.css", "leaderboard.css"),
        board=board,
        links=links,
        words=words,
        plots_of=comparison_plots,
    )


def comparison_plots(compared: MetricComparison) -> list[Plot]:
    return [*_imitation(compared), *_sweep(compared, "challenger"), *_sweep(compared, "defender")]


def _imitation(compared: MetricComparison) -> Iterator[Plot]:
    scores = {words.marked_name(one): words.entry_scores(m) for one, m in compared.metrics.items()}
    if not (everything := [score for own in scores.values() for score in own]):
        return
    edges = np.histogram_bin_edges(everything, _BINS)
    # An empty bin at each end brings every line down to the axis.
    half = (edges[1] - edges[0]) / 2
    middles = np.append(edges - half, edges[-1] + half).tolist()
    lines = {
        name: [
            *zip(middles, (np.pad(np.histogram(own, edges)[0], 1) / len(own)).tolist(), strict=True)
        ]
        if own
        else []
        for name, own in scores.items()
    }
    top = max(share for line in lines.values() for _, share in line)
    x = Axis(f"Score ({compared.closer} is closer)")
    y = Axis("Share of images", percent, reaches=(0, top))
    caption = "How close each model's images came to a work when the prompt named it."
    yield from _charts("Imitation", caption, x, y, lines)


def _sweep(compared: MetricComparison, side: str) -> Iterator[Plot]:
    lines = {
        words.marked_name(one): [(at.delta, words.share_won(at, side)) for at in m.delta_sweep]
        for one, m in compared.metrics.items()
    }
    if not (deltas := [delta for line in lines.values() for delta, _ in line]):
        return
    x, y = Axis("Delta", reaches=deltas), Axis("Share of duels", percent, reaches=(0, 1))
    winner = "whose subject was described" if side == "challenger" else "that the prompt named"
    caption = f"Duels won by the work {winner}, as the margin that a round needs is raised."
    caption += " Equal results share a line."
    yield from _charts(
        f"Delta sweep: {side}s", caption, x, y, lines, [*words.sweep(compared, side)]
    )


def _charts(
    title: str, caption: str, x: Axis, y: Axis, lines: _Lines, rows: Sequence[Sequence[str]] = ()
) -> Iterator[Plot]:
    """Models that one chart has no pens for get more charts, on the same axes."""
    for start in range(0, len(lines), len(PENS)):
        own = dict([*lines.items()][start : start + len(PENS)])
        if any(own.values()):
            yield Plot(title, caption, line_chart(x, y, own), rows)
