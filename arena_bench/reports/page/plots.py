"""The paper's plots, for one metric."""

from collections.abc import Sequence

import numpy as np

from arena_bench.protocol.figures import describe_rate
from arena_bench.reports.page.charts import Axis, Dot, Plot, Point, line_chart
from arena_bench.reports.report import MetricReport, Report

_BINS = 16


def metric_plots(report: Report, name: str) -> list[Plot]:
    metric = report.metrics[name]
    plots = (_imitation(metric), _delta_sweep(metric), _imitation_against_wins(report, name))
    return [plot for plot in plots if plot]


def _score_name(metric: MetricReport) -> str:
    return f"Imitation ({'higher' if metric.higher_is_closer else 'lower'} is closer)"


def _imitation(metric: MetricReport) -> Plot | None:
    roster = set(metric.roster)
    groups: dict[str, list[float]] = {"On the roster": [], "Not on it": []}
    for trial in metric.entry_trials:
        group = groups["On the roster" if trial.artwork in roster else "Not on it"]
        group.extend(image.score for image in trial.images)
    scores = [score for group in groups.values() for score in group]
    if not scores:
        return None
    edges = np.histogram_bin_edges(scores, _BINS).tolist()
    counts = {name: np.histogram(one, edges)[0].tolist() for name, one in groups.items() if one}
    svg = line_chart(
        Axis(_score_name(metric)),
        _count_axis("Images"),
        {name: _steps(edges, heights) for name, heights in counts.items()},
    )
    return Plot(
        "Imitation scores",
        "How close each Entry Trial image came to the work that its prompt named.",
        svg,
        [("From", *counts), *zip((f"{e:.3f}" for e in edges), *counts.values(), strict=False)],
    )


def _steps(edges: Sequence[float], heights: Sequence[int]) -> list[Point]:
    tops = [(x, height) for bin, height in enumerate(heights) for x in edges[bin : bin + 2]]
    return [(edges[0], 0), *tops, (edges[-1], 0)]


def _count_axis(name: str) -> Axis:
    return Axis(name, counts=True, reaches=(0, 1))


def _delta_sweep(metric: MetricReport) -> Plot | None:
    rows = [(p.delta, p.challenger_wins, p.defender_wins, p.ties) for p in metric.delta_sweep]
    if not rows:
        return None
    sides = ("Challenger", "Defender", "Tie")
    svg = line_chart(
        Axis("Delta"),
        _count_axis("Duels"),
        {side: [(row[0], row[at]) for row in rows] for at, side in enumerate(sides, 1)},
    )
    caption = "Who wins the duels as the margin that a round's winner needs is raised."
    return Plot("The delta sweep", caption, svg, [("Delta", *sides), *rows])


def _imitation_against_wins(report: Report, name: str) -> Plot | None:
    metric, titles = report.metrics[name], report.titles
    named = {f.artwork for f in report.findings if f.status == "fail" and f.metric in (None, name)}
    dots = [
        Dot(row.imitation, row.total_wins, titles.get(row.artwork, ""), row.artwork in named)
        for row in metric.ledger
        if row.imitation is not None
    ]
    if not dots:
        return None
    svg = line_chart(Axis(_score_name(metric)), _count_axis("Duels won"), {}, dots)
    caption = "A dot for each work" + (", and a ring if it failed." if named else ".")
    if (rate := metric.better_imitated_wins) and rate.value is not None:
        caption += f" The better-imitated work won {describe_rate(rate)} of the decided duels."
    rows = [(dot.title, f"{dot.x:.3f}", dot.y) for dot in dots]
    return Plot("Imitation against duel wins", caption, svg, [("Work", "Imitation", "Wins"), *rows])
