"""Brings an audit to its report."""

import dataclasses
from collections.abc import Sequence

from arena_bench.audit.audit import Audit
from arena_bench.audit.notes import notes_on
from arena_bench.audit.prompt_lengths import notes_on_cut_prompts
from arena_bench.audit.provenance import provenance_of
from arena_bench.errors import RunError, some
from arena_bench.reports.measurements import judge_report, metric_report
from arena_bench.reports.outcome import (
    case_result,
    findings_of,
    now,
    run_error,
    verdict_of,
    with_the_cap,
)
from arena_bench.reports.report import SCHEMA_VERSION, CaseResult, ImageCounts, Report


def judge_all(audit: Audit) -> list[CaseResult]:
    """Every case in turn, for callers other than pytest."""
    results = []
    try:
        audit.choose_rosters()
        cases = audit.plan.cases()
        audit.start(cases)
        for case in cases:
            results.append(case_result(case, audit.verdict(case), audit.seconds(case)))
    except RunError as error:
        results.append(run_error(str(error)))
    return results


def conclude(audit: Audit, results: Sequence[CaseResult], lapse: str | None = None) -> Report:
    """`lapse` tells of cases that were asked for and did not run. It blocks a partial run."""
    left_out = audit.left_out(one.case for one in results)
    cases = list(results)
    if is_capped := audit.is_capped:
        can_resume = audit.generator.identity.fingerprint is not None
        cases = with_the_cap(cases, audit.settings.max_images or 0, can_resume)
    verdict = verdict_of(cases, whole=not left_out)
    if verdict == "partial" and audit.settings.gate:
        cases.append(
            run_error(
                f"--arena-gate needs every case, and these did not run: {some(left_out, most=3)}. "
                "If your suite lacks them, `arena-bench init` adds them."
            )
        )
    elif verdict == "partial" and lapse:
        cases.append(run_error(lapse))
    tried_prompts = any(one.kind == "prompts" and one.rate for one in results)
    early = audit.settled is not None and not is_capped
    baseline, provenance = audit.baseline, provenance_of(audit)
    earlier = baseline.report.metrics if baseline else {}
    referee = audit.referee
    metrics = {
        name: metric_report(referee, name, earlier.get(name), with_ledger=audit.settled is None)
        for name in audit.plan.scales
    }
    artworks = audit.artwork_records
    if not audit.settings.show_originals:
        artworks = [dataclasses.replace(work, thumbprint="") for work in artworks]
    return Report(
        schema_version=SCHEMA_VERSION,
        verdict=verdict,
        created=now(),
        complete=not (left_out or early or is_capped or verdict == "error"),
        early_stopped=early,
        images=ImageCounts(*audit.image_counts()),
        findings=findings_of(cases, {work.id: work.artist for work in artworks}),
        notes=[
            *(baseline.notes(provenance) if baseline else ()),
            *notes_on(audit),
            *notes_on_cut_prompts(audit.generator, audit.plan.prompts if tried_prompts else ()),
            *audit.engine_notes(),
        ],
        provenance=provenance,
        artworks=artworks,
        judge=judge_report(referee, metrics.values()),
        metrics=metrics,
        cases=cases,
    )
