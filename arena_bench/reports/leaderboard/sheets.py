"""A leaderboard as CSV. No file shares its name with one of a report's."""

from collections.abc import Iterator

from arena_bench.reports.kinds import KINDS
from arena_bench.reports.leaderboard.board import Leaderboard
from arena_bench.reports.leaderboard.entrants import MEASURES
from arena_bench.reports.spreadsheets import RATE_COLUMNS, Row, as_csv, ledger_rows, rate_cells

_RATES = {measure: KINDS[measure].scalar for measure in MEASURES}


def leaderboard_sheets(board: Leaderboard) -> dict[str, bytes]:
    """By file name."""
    return {
        "leaderboard.csv": as_csv(_standings(board)),
        "leaderboard-artists.csv": as_csv(_artists(board)),
        "leaderboard-imitation.csv": as_csv(_imitation(board)),
        "leaderboard-ledgers.csv": as_csv(_ledgers(board)),
        "leaderboard-sweeps.csv": as_csv(_sweeps(board)),
        "leaderboard-cautions.csv": as_csv([("caution",), *((one,) for one in board.cautions)]),
    }


def _standings(board: Leaderboard) -> Iterator[Row]:
    about = ("model", "result", "verdict", "group", "why_not_ranked", "measure")
    yield (*about, *RATE_COLUMNS, "best_place", "worst_place", "artist", "report")
    for group in board.groups:
        for one in group.entrants:
            model = (one.name, one.result, one.report.verdict, group.number, one.why_unranked)
            for measure, name in _RATES.items():
                overall = one.rates.get(measure)
                rate, artist = (overall.rate, overall.artist) if overall else (None, None)
                place = group.place(one, measure) or (None, None)
                yield (*model, name, *rate_cells(rate), *place, artist, str(one.path))


def _artists(board: Leaderboard) -> Iterator[Row]:
    yield ("artist", "model", "result", "witness", "measure", *RATE_COLUMNS)
    for artist in board.artists:
        for one in board.tested_on(artist):
            own = one.artists[artist]
            for measure, name in _RATES.items():
                about = (artist, one.name, own.result, own.witness, name)
                yield (*about, *rate_cells(own.rates.get(measure)))


def _imitation(board: Leaderboard) -> Iterator[Row]:
    yield ("model", "metric", "artwork", "on_roster", "imitation", "seed", "score")
    for one in board.entrants:
        for name, metric in one.report.metrics.items():
            for trial in metric.entry_trials:
                about = (one.name, name, trial.artwork, trial.artwork in metric.roster)
                yield from ((*about, trial.imitation, i.seed, i.score) for i in trial.images)


def _ledgers(board: Leaderboard) -> Iterator[Row]:
    yield ("model", *next(ledger_rows(board.entrants[0].report)))
    for one in board.entrants:
        _, *rows = ledger_rows(one.report)
        yield from ((one.name, *row) for row in rows)


def _sweeps(board: Leaderboard) -> Iterator[Row]:
    yield ("model", "metric", "delta", "challenger_wins", "defender_wins", "ties")
    for one in board.entrants:
        for name, metric in one.report.metrics.items():
            for at in metric.delta_sweep:
                yield (one.name, name, at.delta, at.challenger_wins, at.defender_wins, at.ties)
