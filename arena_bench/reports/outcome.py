"""From the cases' results to the run's findings and verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, cast

from arena_bench.protocol.case import BLOCKING, Case, Verdict
from arena_bench.reports.report import SCHEMA_VERSION, CaseResult, Finding, Report, RunVerdict

RUN_CASE = "arena_run"
NOT_NEEDED = "not needed: the verdict was settled early"
PAST_THE_CAP = "not judged: the run reached --arena-max-images"


def case_result(case: Case, verdict: Verdict | None, seconds: float = 0.0) -> CaseResult:
    """A case without a verdict is one that an early stop did not need."""
    about: dict[str, Any] = case._asdict()
    if verdict is None:
        return CaseResult(case.name, status="skipped", message=NOT_NEEDED, **about)
    return CaseResult(case.name, seconds=seconds, **about, **vars(verdict))


def with_the_cap(results: Sequence[CaseResult], most: int, can_resume: bool) -> list[CaseResult]:
    """The results of a run that wanted more than `most` images."""
    again = ", or run it again: stored images do not count toward the cap" if can_resume else ""
    message = (
        f"The run stopped at its cap of {most:,} images, before every case was judged. "
        f"Raise --arena-max-images{again}."
    )
    return [
        # A user's own test is skipped for its own reasons.
        *(
            replace(r, message=PAST_THE_CAP) if r.status == "skipped" and r.kind != "custom" else r
            for r in results
        ),
        CaseResult(RUN_CASE, "run", "inconclusive", message, cause="too little evidence"),
    ]


def run_error(message: str) -> CaseResult:
    return CaseResult(RUN_CASE, "run", "error", message)


def findings_of(results: Sequence[CaseResult], artists: Mapping[str, str]) -> list[Finding]:
    """`artists` are by work."""
    return [
        Finding(
            kind=one.kind,
            status=cast(Any, one.status),
            metric=one.metric,
            artwork=one.artwork,
            message=one.message,
            case=one.name,
            defender=one.defender,
            artist=one.artist or artists.get(one.artwork or ""),
        )
        for one in results
        if one.status in BLOCKING
    ]


def verdict_of(results: Sequence[CaseResult], whole: bool) -> RunVerdict:
    """`whole`: no case of the gate was left out."""
    statuses = {result.status for result in results}
    worst = next((one for one in BLOCKING if one in statuses), "pass" if whole else "partial")
    return cast(RunVerdict, worst)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def error_report(message: str) -> Report:
    """For a run that has measured nothing."""
    cases = [run_error(message)]
    return Report(SCHEMA_VERSION, "error", now(), findings=findings_of(cases, {}), cases=cases)
