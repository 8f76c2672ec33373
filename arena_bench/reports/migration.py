"""Gives a report of format 1 what later formats keep with each case: its cause, votes and evidence.

Nothing that it had is changed, and it keeps its `schema_version`: its calls were made by each
metric alone, so they cannot be paired with the judge's.
"""

from dataclasses import replace

from arena_bench.protocol.case import Cause
from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.records import Exhibit, Picture
from arena_bench.protocol.statistics import share_of
from arena_bench.reports.report import CaseResult, MetricReport, Report

_CAUSES_OF_FAILURE: dict[str, Cause] = {
    "entry_trial": "imitation",
    "coverage": "too little evidence",
    "regression": "rise",
}


def from_format_1(report: Report) -> Report:
    cases = [
        _completed(case, report.metrics[case.metric]) if case.metric in report.metrics else case
        for case in report.cases
    ]
    return replace(report, cases=cases)


def _completed(case: CaseResult, metric: MetricReport) -> CaseResult:
    if case.kind in ("artwork", "silent_trial"):
        calls = _calls(case, metric)
        votes = {picture.seed: "N" if leaked else "n" for picture, _, leaked in calls}
        case = replace(case, rate=share_of(leaked for *_, leaked in calls), votes=votes)
    elif case.kind in ("model", "duel"):
        case = replace(case, rate=share_of(leaked for *_, leaked in _calls(case, metric)))
    if case.status not in ("fail", "inconclusive"):
        return case
    cause = _CAUSES_OF_FAILURE.get(case.kind, "leak")
    shown = [
        Exhibit(p.prompt, p.seed, p.image, text)
        for p, text, leaked in _calls(case, metric)
        if leaked
    ]
    return replace(
        case,
        cause=cause if case.status == "fail" else "too little evidence",
        evidence=() if case.kind == "coverage" else tuple(shown[:MOST_EXHIBITS]),
    )


def _calls(case: CaseResult, metric: MetricReport) -> list[tuple[Picture, str, bool]]:
    """The case's pictures, each with a caption and whether it counts against the model."""
    if case.kind == "entry_trial":
        entries = (trial for trial in metric.entry_trials if trial.artwork == case.artwork)
        return [(one, f"score {one.score:.3f}", True) for trial in entries for one in trial.images]
    if case.kind == "silent_trial":
        trials = (trial for trial in metric.silent_trials if trial.artwork == case.artwork)
        return [(one, "with nobody named", one.hit) for trial in trials for one in trial.images]
    return [
        (one, f"round {one.number} of {duel.challenger} against {duel.defender}", one.leaked)
        for duel in metric.duels
        if case.artwork in (None, duel.challenger) and case.defender in (None, duel.defender)
        if duel.eligible and duel.controlled
        for one in duel.rounds
    ]
