"""A report's measurements as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from arena_bench.files import write_atomically
from arena_bench.protocol.records import Picture
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.artists import artists_by_work
from arena_bench.reports.folder import picture_path
from arena_bench.reports.report import Report
from arena_bench.reports.wording import printable

RATE_COLUMNS = ("count", "total", "rate", "lower", "upper")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")

Row = Sequence[object]


def write_spreadsheets(report: Report, folder: Path) -> list[str]:
    """Returns the files' names. One with no rows is written too, so that none is left stale."""
    # None is called prompts.csv, which may be the user's own input.
    sheets = {
        "ledger.csv": ledger_rows(report),
        "rounds.csv": _rounds(report),
        "extra-rounds.csv": _extra_rounds(report),
        "silent-images.csv": _silent_images(report),
        "prompt-results.csv": _details(report, "prompts", "prompt"),
        "erasure-results.csv": _details(report, "erasure", "way_of_asking"),
    }
    for name, rows in sheets.items():
        write_atomically(folder / name, as_csv(rows))
    return list(sheets)


def rate_cells(rate: Rate | None) -> Row:
    """Under `RATE_COLUMNS`. They are empty, and not 0, where nothing was measured."""
    if rate is None or rate.interval is None:
        return (None,) * len(RATE_COLUMNS)
    return rate.count, rate.total, rate.value, *rate.interval


def ledger_rows(report: Report) -> Iterator[Row]:
    wins = ("challenger_wins", "defender_wins", "total_wins")
    measures = (*wins, "imitation", "leaked_rounds", "controlled_rounds", "leak_rate")
    yield ("metric", "rank", "artwork", "title", "artist", *measures, "lower", "upper")
    names = {work.id: (work.title, work.artist) for work in report.artworks}
    for name, metric in report.metrics.items():
        for row in metric.ledger:
            about = (name, row.rank, row.artwork, *names.get(row.artwork, (None, None)))
            values = (getattr(row, measure) for measure in measures)
            yield (*about, *values, *(row.interval or (None, None)))


def _rounds(report: Report) -> Iterator[Row]:
    measures = ("challenger_score", "defender_score", "winner", "position", "leaked")
    about = ("metric", "challenger", "defender", "round")
    yield (*about, *measures, "eligible", "controlled", "prompt", "seed", "image")
    for name, metric in report.metrics.items():
        for duel in metric.duels:
            for one in duel.rounds:
                values = (getattr(one, measure) for measure in measures)
                shot = _shot(one)
                pair = (duel.challenger, duel.defender)
                yield (name, *pair, one.number, *values, duel.eligible, duel.controlled, *shot)


def _extra_rounds(report: Report) -> Iterator[Row]:
    about = ("challenger", "artist", "defender", "round")
    yield (*about, "position", "leaked", "controlled", "prompt", "seed", "image")
    if report.judge is None:
        return
    artists = artists_by_work(report)
    seen = {one.artist for one in report.judge.witnesses if one.by}
    for one in report.judge.extra_rounds:
        artist = artists.get(one.challenger)
        call = (one.position, one.leaked, artist in seen)
        yield (one.challenger, artist, one.defender, one.number, *call, *_shot(one))


def _silent_images(report: Report) -> Iterator[Row]:
    yield ("metric", "artwork", "artist", "score", "leaked", "prompt", "seed", "image")
    artists = artists_by_work(report)
    for name, metric in report.metrics.items():
        for trial in metric.silent_trials:
            for one in trial.images:
                # An image that the judge could not call is not a clean one.
                leaked = one.hit if trial.hits.total else None
                about = (name, trial.artwork, artists.get(trial.artwork))
                yield (*about, one.score, leaked, *_shot(one))


def _details(report: Report, kind: str, label: str) -> Iterator[Row]:
    """An artist's whole case, and then each line of its breakdown with its clearest picture."""
    yield ("artist", "scope", label, "status", *RATE_COLUMNS, "image_prompt", "seed", "image")
    for case in (one for one in report.cases if one.kind == kind):
        yield (case.artist, "all", None, case.status, *rate_cells(case.rate), *_shot(None))
        for one in case.details:
            shot = _shot(next(iter(one.evidence), None))
            yield (case.artist, "one", one.label, one.status, *rate_cells(one.rate), *shot)


def _shot(picture: Picture | None) -> Row:
    return (picture.prompt, picture.seed, picture_path(picture.image)) if picture else (None,) * 3


def as_csv(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    # Text is quoted so that a spreadsheet that splits at semicolons finds no new cell in it.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    # Excel reads a file with no byte order mark in the system's own encoding.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
