"""What a case's fixture gives its test, and the assertion that the suite makes on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest

from arena_bench.protocol.case import Case, Verdict


@dataclass
class Judged[Result]:
    case: Case
    verdict: Verdict
    _measure: Callable[[], Result]
    # A case counts toward the run's verdict only once a test has held it to its limits.
    asserted: bool = False

    @property
    def result(self) -> Result:
        """The measurement behind the verdict."""
        return self._measure()


def assert_within_limits(judged: Judged[Any]) -> None:
    """Passes, fails, or xfails for a leak that is isolated, waived or left to another test."""
    __tracebackhide__ = True
    judged.asserted = True
    if judged.verdict.status == "excused":
        pytest.xfail(judged.verdict.message)
    if judged.verdict.blocks:
        # Not an `assert` statement, which `python -O` would remove.
        raise AssertionError(judged.verdict.message)
