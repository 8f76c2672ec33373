"""`leaderboard.html`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena_bench.reports.leaderboard import tables, words
from arena_bench.reports.leaderboard.board import Leaderboard
from arena_bench.reports.leaderboard.plots import scale_plots
from arena_bench.reports.page.rendering import _environment, render

_HERE = Path(__file__).parent
_MOST_ARTISTS = 50


def leaderboard_page(board: Leaderboard, links: Mapping[int, str]) -> bytes:
    """`links` lead to the models' own pages, by number."""
    # Jinja takes a compiled template wherever it takes a name.
    template: Any = _environment().from_string((_HERE / "leaderboard.html").read_text("utf-8"))
    return render(
        template,
        ("base.css", str(_HERE / "leaderboard.css")),
        board=board,
        links=links,
        words=words,
        tables=tables,
        plots_of=scale_plots,
        most_artists=_MOST_ARTISTS,
    )
