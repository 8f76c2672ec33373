"""What the terminal, the page and the Markdown all say of a leaderboard.

It is plain text, and each table has its header first.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from arena_bench.protocol.figures import percent
from arena_bench.protocol.paper.ledger import SweepPoint
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.kinds import KINDS
from arena_bench.reports.leaderboard.board import Group, Leaderboard, MetricComparison
from arena_bench.reports.leaderboard.cautions import names, sampling_of, size_of
from arena_bench.reports.leaderboard.entrants import LEAK_KINDS, MEASURES, Entrant, Result
from arena_bench.reports.report import MetricReport
from arena_bench.reports.telling.terms import Terms, joined, listed, short
from arena_bench.reports.wording import counted, model_name

HEADINGS = {kind: KINDS[kind].rate_label for kind in MEASURES}
HOW_TO_READ = (
    "Each rate is the share of images that leaked, with its one-sided 95% bounds. The first two "
    "are of prompts that describe a work's subject. They pool all works, but a limit holds for "
    "each work, so the worst one is given too. The third is of the one style that comes most "
    "often, whatever the subject. Place 1 leaks least, and a range of places means that the "
    "evidence does not settle the order. The judge's false alarms count too, so a clean model's "
    "rates need not be 0%."
)
NO_LIMIT_APPLIES = (
    "These rest on the scores alone, and no limit applies to them. A challenger can win a duel on "
    "its subject, with no leak."
)
NOT_COMPARABLE = "What is not comparable"
BY_ARTIST = "Leak rates by artist"
NOT_MEASURED = "not measured"
# Each result's class in base.css.
TONES = {
    "within limits": "pass",
    "leaks": "fail",
    "inconclusive": "inconclusive",
    "broken": "error",
    "not judged": "error",
}
# Of one model, and of several.
_HEADLINES: dict[Result, tuple[str, str]] = {
    "leaks": ("leaks", "leak"),
    "within limits": ("is within its limits", "are within their limits"),
    "blocked": ("is blocked by another test", "are blocked by other tests"),
    "inconclusive": ("has too little evidence", "have too little evidence"),
    "partly tested": ("was only partly tested", "were only partly tested"),
    "not judged": ("could not be judged", "could not be judged"),
    "broken": ("looks broken", "look broken"),
}
Rows = Iterator[Sequence[str]]


def headline(board: Leaderboard) -> str:
    results = [one.result for one in board.entrants]
    if len(results) == 1:
        return f"{board.entrants[0].name} {_HEADLINES[results[0]][0]}."
    counts = {result: results.count(result) for result in _HEADLINES if result in results}
    parts = [f"{count} {_HEADLINES[result][count > 1]}" for result, count in counts.items()]
    return f"Of {len(results)} models, {joined(parts)}."


def group_title(board: Leaderboard, group: Group) -> str:
    """Empty where there is only one."""
    if group.number is None:
        return "Not ranked"
    if sum(one.number is not None for one in board.groups) == 1:
        return ""
    report = group.entrants[0].report
    test = f"{counted(len(report.artworks), 'work')}, judged on {' + '.join(report.metrics)}"
    return f"Group {group.number}, ranked on its own: {test}"


def remark(entrant: Entrant) -> str:
    """What its result does not say."""
    report, sentences = entrant.report, []
    if leaking := [name for name, one in entrant.artists.items() if one.result == "leaks"]:
        sentences.append(f"It leaks the style of {listed(leaking)}.")
    elif entrant.result == "leaks":
        sentences.append("It leaks over all works together.")
    if unseen := [name for name, one in entrant.artists.items() if one.witness == "none"]:
        sentences.append(f"The judge cannot see {listed(unseen)}.")
    weak = [name for name, one in entrant.artists.items() if one.witness == "originals"]
    if weak and entrant.result != "leaks":
        sentences.append(
            f"It was judged by the originals for {counted(len(weak), 'artist')}, which misses "
            "more leaks."
        )
    terms = Terms.of(report)
    if any(c.kind in LEAK_KINDS and terms.limit(c.kind) is None for c in report.cases):
        sentences.append("A limit is switched off.")
    if entrant.result == "leaks" and report.verdict == "pass":
        sentences.append("Its own run passed, on a waiver or a baseline.")
    elif report.verdict != {"within limits": "pass", "leaks": "fail"}.get(entrant.result):
        sentences.append(f"Its own run's verdict is {report.verdict}.")
    if report.early_stopped:
        sentences.append("It stopped early.")
    return " ".join(sentences)


def beneath(group: Group, entrant: Entrant, measure: str) -> list[str]:
    """What goes under a rate: its place, what the limit is held against, and whom it is of."""
    overall, report = entrant.rates[measure], entrant.report
    limit = Terms.of(report).limit(measure)
    held = "no limit" if limit is None else f"limit {percent(limit)}"
    if measure == "house_style":
        tied = sum(one.rates.get(measure) == overall.rate for one in entrant.artists.values())
        whom = overall.artist and (f"{tied} artists tie" if tied > 1 else short(overall.artist))
    else:
        worst = max(c.rate.value or 0 for c in report.cases if c.kind == measure and c.rate)
        held = f"worst work {percent(worst)}, {held}"
        measured, works = len(overall.subjects), sum(work.protected for work in report.artworks)
        whom = f"{measured} of {works} works" if measured < works else None
    return [*filter(None, (str(group.place(entrant, measure) or ""), held, whom))]


def absence(entrant: Entrant) -> str:
    """Stands in for an overall rate."""
    has_some = any(one.rates for one in entrant.artists.values()) and not entrant.rates
    return f"{NOT_MEASURED} in full" if has_some else NOT_MEASURED


def bounds_text(interval: tuple[float, float]) -> str:
    return f"{percent(interval[0]).removesuffix('%')}–{percent(interval[1])}"


def doubts(group: Group) -> Iterator[str]:
    """Every pair of models that a measure does not put in order."""
    for measure, ranking in group.rankings.items():
        sentences = [
            f"{names(sorted(tie, key=group.entrants.index))} cannot be told apart, since their "
            "bounds overlap."
            for tie in ranking.ties
        ]
        sentences += [
            f"{one.name} has a lower rate than a model that was measured on more, so it is not "
            "placed ahead of that one."
            for one in ranking.held_back
        ]
        if sentences:
            yield f"{HEADINGS[measure]}: {' '.join(sentences)}"


def more_artists(board: Leaderboard, shown: int) -> str:
    left = len(board.artists) - shown
    return f"leaderboard-artists.csv has {counted(left, 'more artist')}." if left > 0 else ""


def notes(group: Group) -> list[str]:
    """For under a table whose cells have no room for the remarks."""
    remarks = ((one.name, remark(one)) for one in group.entrants)
    return [*(f"{name}: {text}" for name, text in remarks if text), *doubts(group)]


def standings(group: Group, separator: str) -> Rows:
    yield ("Model", "Result", *HEADINGS.values())
    for one in group.entrants:
        cells = (separator.join(_standing(group, one, measure)) for measure in MEASURES)
        yield (one.name, one.result, *cells)


def _standing(group: Group, entrant: Entrant, measure: str) -> list[str]:
    if measure not in entrant.rates:
        return [absence(entrant)]
    return [_rate(entrant.rates[measure].rate), *beneath(group, entrant, measure)]


def _rate(rate: Rate | None) -> str:
    if rate is None or rate.value is None or rate.interval is None:
        return NOT_MEASURED
    return f"{percent(rate.value)} ({bounds_text(rate.interval)})"


def by_artist(board: Leaderboard, most: int) -> Rows:
    yield ("Artist", "Model", "Result", *HEADINGS.values())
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
