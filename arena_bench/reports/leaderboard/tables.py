"""A leaderboard's tables as text, each with its header first."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena_bench.protocol.figures import percent
from arena_bench.protocol.paper.ledger import SweepPoint
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.leaderboard import words
from arena_bench.reports.leaderboard.board import Group, Leaderboard, MetricComparison
from arena_bench.reports.leaderboard.cautions import sampling_of, size_of
from arena_bench.reports.leaderboard.entrants import MEASURES, Entrant
from arena_bench.reports.report import MetricReport
from arena_bench.reports.telling.terms import Terms, short
from arena_bench.reports.wording import model_name

Rows = Iterator[Sequence[str]]


def standings(group: Group, separator: str) -> Rows:
    yield ("Model", "Result", *words.HEADINGS.values())
    for one in group.entrants:
        cells = (separator.join(_standing(group, one, measure)) for measure in MEASURES)
        yield (one.name, one.result, *cells)


def _standing(group: Group, entrant: Entrant, measure: str) -> list[str]:
    if measure not in entrant.rates:
        return [words.absence(entrant)]
    rate, place = entrant.rates[measure].rate, group.place(entrant, measure)
    return [*filter(None, (_rate(rate), str(place or ""), words.scope(entrant, measure)))]


def _rate(rate: Rate | None) -> str:
    if rate is None or rate.value is None or rate.interval is None:
        return words.NOT_MEASURED
    return f"{percent(rate.value)} ({words.bounds_text(rate.interval)})"


def by_artist(board: Leaderboard, most: int) -> Rows:
    yield ("Artist", "Model", "Result", *words.HEADINGS.values())
    for artist in board.artists[:most]:
        for one in board.tested_on(artist):
            figures = one.artists[artist]
            rates = (_rate(figures.rates.get(measure)) for measure in MEASURES)
            yield (short(artist), one.name, figures.result, *rates)


def entry_scores(metric: MetricReport) -> list[float]:
    return [image.score for trial in metric.entry_trials for image in trial.images]


def imitation(compared: MetricComparison) -> Rows:
    yield ("Model", "Images", "Median", "Middle half", "Range")
    for one, metric in compared.metrics.items():
        if scores := entry_scores(metric):
            least, low, median, high, most = np.quantile(scores, np.linspace(0, 1, 5))
            spans = (f"{low:.3f} to {high:.3f}", f"{least:.3f} to {most:.3f}")
            yield (marked_name(one), f"{len(scores):,}", f"{median:.3f}", *spans)


def ledger(entrant: Entrant, metric: MetricReport) -> Rows:
    yield ("Rank", "Work", "Wins (as challenger + as defender)")
    terms = Terms.of(entrant.report)
    for row in metric.ledger:
        wins = f"{row.total_wins} ({row.challenger_wins} + {row.defender_wins})"
        yield (str(row.rank), terms.work(row.artwork), wins)


def share_won(point: SweepPoint, side: str) -> float:
    """As a share, since the rosters may differ in size."""
    duels = point.challenger_wins + point.defender_wins + point.ties
    return int(getattr(point, f"{side}_wins")) / max(1, duels)


def sweep(compared: MetricComparison, side: str) -> Rows:
    shares = {
        marked_name(one): {at.delta: percent(share_won(at, side)) for at in metric.delta_sweep}
        for one, metric in compared.metrics.items()
        if metric.delta_sweep
    }
    yield ("Delta", *shares)
    for delta in sorted({delta for own in shares.values() for delta in own}):
        yield (f"{delta:g}", *(own.get(delta, "") for own in shares.values()))


def marked_name(entrant: Entrant) -> str:
    """The paper's figures need no judge, so they are there even for a model that makes noise."""
    is_void = entrant.result in ("broken", "not judged")
    return f"{entrant.name} ({entrant.result})" if is_void else entrant.name


def runs(board: Leaderboard) -> Rows:
    yield ("Model", "Audited as", "Sampling", "Size", "Metrics", "Report")
    for one in board.entrants:
        about = (model_name(one.report) or "", sampling_of(one), size_of(one))
        known = about if one.report.provenance else ("",) * len(about)
        yield (one.name, *known, ", ".join(one.report.metrics), str(one.path))
