"""Gives pytest-benchmark each case's share of the work, in place of the time that it waited."""

from typing import Any

from arena_bench.audit.audit import Audit
from arena_bench.protocol.case import Case
from arena_bench.protocol.cases import kind_named


class WorkClock:
    """A benchmark `timer` that moves only when a case's work is booked on it."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def work_seconds(self) -> float:
        return self._seconds

    def record(self, benchmark: Any, audit: Audit, case: Case) -> None:
        """A reused image counts for the time that it took when it was rendered."""
        seconds = audit.seconds(case)

        def book() -> None:
            self._seconds += seconds

        self._seconds = 0.0
        benchmark.group = f"{case.kind}: {case.metric or '+'.join(audit.settings.metrics)}"
        benchmark.pedantic(book)
        generated, reused = audit.image_counts(case)
        benchmark.extra_info.update(
            kind_named(case.kind).figures(audit.referee.result(case)),
            images_generated=generated,
            images_reused=reused,
        )
