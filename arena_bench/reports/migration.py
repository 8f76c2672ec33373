"""Gives an earlier report what later ones keep with each case. Nothing that it had is changed."""

import re
from dataclasses import replace

from arena_bench.protocol.case import Cause
from arena_bench.protocol.exhibits import MOST_EXHIBITS, NEAR_COPY
from arena_bench.protocol.records import Exhibit, Picture
from arena_bench.protocol.statistics import share_of
from arena_bench.reports.report import CaseResult, MetricReport, Report

_CAUSES_OF_FAILURE: dict[str, Cause] = {
    "entry_trial": "imitation",
    "coverage": "too little evidence",
    "regression": "rise",
}
# What messages said before a case had a field for it.
_WAIVER = re.compile(r"waived \((.*?)\): ", re.DOTALL)
_ADVICE = re.compile(r"may be either side of \S+%\. (?:(--\S+ \d+ should settle it\.)|(.+))")
_TO_DECIDE = "Look at the pictures, and decide whether to fix the model or change the limit."


def migrated(report: Report) -> Report:
    """Format 1 keeps its `schema_version`: its calls were made by each metric alone, so they
    cannot be paired with the judge's."""
    metrics = report.metrics if report.schema_version == 1 else {}
    cases = (_completed(c, metrics[c.metric]) if c.metric in metrics else c for c in report.cases)
    return replace(report, cases=[*map(_with_what_its_text_says, cases)])


def _with_what_its_text_says(case: CaseResult) -> CaseResult:
    if case.status == "excused" and case.waiver is None and (said := _WAIVER.match(case.message)):
        case = replace(case, waiver=said[1])
    if case.status == "inconclusive" and not case.advice and (said := _ADVICE.search(case.message)):
        advice = f"Test again with more images: {said[1]}" if said[1] else f"{said[2]} {_TO_DECIDE}"
        case = replace(case, advice=advice)
    if case.evidence and not case.details and case.kind != "custom":
        shown = (replace(e, near_copy=True) if NEAR_COPY in e.caption else e for e in case.evidence)
        case = replace(case, evidence=tuple(shown))
    return case


def _completed(case: CaseResult, metric: MetricReport) -> CaseResult:
    """A case of format 1, with its cause, votes and evidence."""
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
