"""Turns the outcomes of our tests into the report's case results."""

from collections.abc import Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, cast

import pytest

from arena_bench.audit.audit import Audit
from arena_bench.plugin.display import KIND_ATTRIBUTE
from arena_bench.plugin.judged import Judged
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.records import Exhibit
from arena_bench.reports.evidence import PicturePaths, evidence_for
from arena_bench.reports.outcome import case_result
from arena_bench.reports.report import SCHEMA_VERSION, CaseResult, Report
from arena_bench.reports.telling.accounts import Accounts
from arena_bench.reports.telling.terms import Terms

JUDGED: pytest.StashKey[list[Judged[Any]]] = pytest.StashKey()
# The case whose fixture stopped the test: an error, or no verdict after an early stop.
STOPPED_BY: pytest.StashKey[tuple[Case, Verdict | None]] = pytest.StashKey()


class _Failure:
    """In CI, pytest's short summary would repeat a plain string whole. Of this it takes a line."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.reprcrash = SimpleNamespace(message=text.partition("\n")[0])

    def __str__(self) -> str:
        return self._text


class OwnPictures:
    """What a user's test looked at, for the report if it then fails.

    A test may assert after each question or after all, so it keeps the likeliest of both.
    """

    def __init__(self) -> None:
        self._with_a_style: list[Exhibit] = []
        self._plain: list[Exhibit] = []

    def add(self, with_a_style: Iterable[Exhibit], plain: Iterable[Exhibit]) -> None:
        self._with_a_style = [*with_a_style, *self._with_a_style][:MOST_EXHIBITS]
        self._plain = [*plain, *self._plain][:MOST_EXHIBITS]

    def chosen(self) -> tuple[Exhibit, ...]:
        """Those in a style first, and of each kind the latest."""
        return tuple(dict.fromkeys([*self._with_a_style, *self._plain]))[:MOST_EXHIBITS]

    def clear(self) -> None:
        self._with_a_style, self._plain = [], []


class Recorder:
    def __init__(self, audit: Audit, pictures: OwnPictures) -> None:
        self._audit = audit
        self._pictures = pictures
        works, spelling = audit.artworks, audit.plan.schedule.artists.names
        terms = Terms(works, vars(audit.settings), lambda name: spelling.get(name, name))
        # The report is not made yet, so a failure has no commands and no images to compare with.
        self._accounts = Accounts(Report(SCHEMA_VERSION, "partial", ""), terms)
        originals = {work.id: str(work.path) for work in works}
        self._places = PicturePaths(
            made=lambda image: str(audit.store.path(image)),
            expected=lambda _: None,
            original=originals.get,
        )
        self.results: dict[object, CaseResult] = {}

    def record(
        self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> None:
        setattr(report, KIND_ATTRIBUTE, "custom")
        pictures = self._pictures.chosen()
        if report.when == "teardown":
            self._pictures.clear()
        if report.when != "call" and report.passed:
            return
        verdicts: list[tuple[Case, Verdict | None]] = []
        if report.when == "setup" and STOPPED_BY in item.stash:
            verdicts = [item.stash[STOPPED_BY]]
        elif report.when == "call":
            verdicts = [(j.case, j.verdict) for j in item.stash.get(JUDGED, []) if j.asserted]
        explained = bool(verdicts) and not report.failed
        for case, verdict in verdicts:
            self.results[case] = case_result(case, verdict, self._audit.seconds(case))
            if verdict and verdict.blocks and report.failed:
                setattr(report, KIND_ATTRIBUTE, case.kind)
                report.longrepr = cast(Any, _Failure(self._evidence(self.results[case])))
                explained = True
        if not explained:
            result = _own_result(item, call, report)
            self.results[item.nodeid] = replace(result, evidence=pictures if report.failed else ())

    def _evidence(self, result: CaseResult) -> str:
        return evidence_for(self._accounts.of(result), self._places).text


def _own_result(
    item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
) -> CaseResult:
    """For a test that did not hold a case to the suite's limits, or failed for another reason."""
    if report.passed:
        return CaseResult(item.name, "custom", "pass", "")
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        return CaseResult(item.name, "custom", "skipped", reason)
    cause = call.excinfo.exconly(tryshort=True) if call.excinfo else report.longreprtext
    message = f"{item.name}: {cause}"
    return CaseResult(item.name, "custom", "fail" if report.when == "call" else "error", message)
