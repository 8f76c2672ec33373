"""One pytest session's audit: its cases as tests, and its verdict as the exit code."""

import gc
import os
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import pytest

from arena_bench.audit.audit import Audit
from arena_bench.audit.conclusion import conclude
from arena_bench.audit.inputs import NO_MODEL, read_inputs
from arena_bench.audit.output import Output
from arena_bench.errors import InputError, Problems, RunError
from arena_bench.options import given_options
from arena_bench.plugin.display import Display
from arena_bench.plugin.intent import asks_for, listing_in, may_be_deselected_whole
from arena_bench.plugin.items import (
    NO_CASE,
    UNLISTED,
    cases_of,
    collect_again,
    function_id,
    is_ours,
    stands_in,
)
from arena_bench.plugin.judged import Judged
from arena_bench.plugin.omissions import Omissions
from arena_bench.plugin.recording import JUDGED, STOPPED_BY, OwnPictures, Recorder
from arena_bench.plugin.selection import could_select
from arena_bench.plugin.timing import WorkClock
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import KINDS, TIMED_KINDS, kind_named
from arena_bench.reports.folder import JUNIT_FILE, PAGE_FILE, REPORT_FILE, SUMMARY_FILE
from arena_bench.reports.outcome import NOT_NEEDED, PAST_THE_CAP, error_report, run_error
from arena_bench.reports.report import Report
from arena_bench.reports.terminal import terminal_summary
from arena_bench.reports.wording import printable
from arena_bench.settings import Settings
from arena_bench.settings_reader import gather_settings

_XDIST = "pytest-xdist (-n) would load the model in every worker. Use --arena-ray local instead."
_ONLY_LISTING = "{} is in `addopts` or PYTEST_ADDOPTS, so no case would run. Remove it there."
_NO_AUDIT = "arena-bench: none of its cases is selected, so no audit was run."
_NOT_SELECTED = (
    "The command or `gate = true` asks for an audit, but no arena case is selected. Check -k, -m "
    "and --deselect, also in `addopts`. To run only your other tests, name their folder and give "
    "no arena option."
)
_NO_SUITE = "No arena case was collected. Name the suite, as in `pytest benchmarks --model SPEC`."


class ArenaRun:
    def __init__(
        self, config: pytest.Config, given: Mapping[str, object], project_file: Path | None
    ) -> None:
        _collect_garbage_seldom(config)
        self._problems = Problems()
        self._fault: str | None = None
        self._omissions = Omissions(config)
        config.pluginmanager.register(self._omissions, "arena-bench-omissions")
        self._config, self._typed = config, self._omissions.typed
        self.is_listing = bool(listing_in(self._typed))
        if (listing := listing_in(config.option)) and not self.is_listing:
            self._problems.add(_ONLY_LISTING.format(listing))
        self.suite_was_found = False
        self._clock = WorkClock()
        self._display = Display(config)
        config.pluginmanager.register(self._display, "arena-bench-display")
        settings = gather_settings(given, project_file, self._problems)
        if not settings.model:
            self._problems.add(NO_MODEL)
        in_worker = hasattr(config, "workerinput")
        self.is_distributed = in_worker or bool(getattr(config.option, "tx", None))
        if self.is_distributed:
            self._problems.add(_XDIST)
        self._settings, self.is_gate = settings, settings.gate
        self._output: Output | None = None
        # False while the command may be meant only for the project's other tests.
        self._is_audit = False
        self._tests_are_selected = False
        if given_options(self._typed) or "model" in given or self.is_gate:
            self._inputs = read_inputs(self._claim(), self._problems)
        else:
            settings = Output(settings.out).with_lasting_baseline(settings)
            self._inputs = read_inputs(settings, self._problems)
        # Listing the cases opens nothing, so these wait until an image is needed.
        self._audit: Audit | None = None
        self._recorder: Recorder | None = None
        # What the running test has looked at through the `arena` fixture.
        self.pictures = OwnPictures()

    @property
    def audit(self) -> Audit:
        assert self._audit is not None, "A test runs only after collection has opened the audit."
        return self._audit

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """During collection an exception would be shown as a traceback, so it is kept for later."""
        try:
            with self._problems.gather():
                yield
        except RunError as error:
            self._fault = str(error)

    def _claim(self) -> Settings:
        """Voids the last report. Returns the settings, with the baseline's place after that."""
        self._is_audit = True
        if not self.is_listing:
            with self._problems.gather():
                output = Output(self._settings.out)
                self._config.add_cleanup(output.release)
                settings, self._output = output.claim(self._settings), output
                return settings
        return self._settings

    def _become_audit(self) -> None:
        if not self._is_audit and (settings := self._claim()).baseline != self._settings.baseline:
            self._inputs = read_inputs(settings, self._problems)

    def _open(self, kinds: Collection[str]) -> Audit:
        self._become_audit()
        if not self._audit:
            self._audit = Audit(
                self._inputs, self._problems, kinds, progress=self._display.progress
            )
            self._recorder = Recorder(self._audit, self.pictures)
        return self._audit

    def refuse(self) -> NoReturn:
        self._become_audit()
        message = printable(str(self._problems.error()))
        if self._output:
            with suppress(RunError):
                self._output.write(error_report(message))
            self._output = None
        raise pytest.UsageError(message)

    # Collection

    def parametrize(self, metafunc: pytest.Metafunc, fixture: str, kind: str) -> None:
        if asks_for(metafunc.definition, self._typed):
            self._become_audit()
        # The duels are the only cases whose ids wait for the Entry Trials.
        is_early = not self._tests_are_selected
        waits = kind == "duel" and is_early and may_be_deselected_whole(metafunc.definition)
        if kind == "duel" and not waits and self._must_choose_rosters(metafunc):
            with self._guarded():
                self._open(KINDS).choose_rosters()
        # Opening the audit may have chosen scenes, which makes a new plan.
        plan = self._inputs.plan
        cases = plan.cases(kind) if plan else []
        given = [one if one.id else pytest.param(one, id=pytest.HIDDEN_PARAM) for one in cases]
        is_unlisted = not plan or (kind == "duel" and plan.awaits_entry_trials)
        if is_unlisted and (waits or not self._is_audit):
            given = [pytest.param(UNLISTED, id=pytest.HIDDEN_PARAM)]
        metafunc.parametrize(fixture, given or [NO_CASE], indirect=True)

    def _must_choose_rosters(self, duels: pytest.Metafunc) -> bool:
        plan, stopped = self._inputs.plan, self._problems.found or self._fault or self.is_listing
        if stopped or not (plan and plan.awaits_entry_trials):
            return False
        # Their ids are made of these, and they are marked as benchmarks later.
        parts = [*plan.scales, *map(printable, plan.schedule.works), "vs", "benchmark"]
        return could_select(duels.config.option.keyword, duels.definition, parts)

    def pytest_make_parametrize_id(self, val: object) -> str | None:
        """Ids given this way keep their letters, in any script."""
        return printable(val.id) if isinstance(val, Case) else None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, object, object]:
        for item in filter(is_ours, items):
            # pytest resets the filters for each case, while a batch is being rendered.
            item.add_marker(pytest.mark.filterwarnings(r"ignore:::diffusers\b"))
            if stands_in(item, UNLISTED) or any(c.kind in TIMED_KINDS for c in cases_of(item)):
                item.add_marker(pytest.mark.benchmark(timer=self._clock.work_seconds))
        try:
            result = yield
        except pytest.UsageError:
            # After a malformed -k or -m, pytest still ends collection with every test selected.
            items.clear()
            raise
        self._tests_are_selected = True
        while unlisted := [item for item in items if stands_in(item, UNLISTED)]:
            self._become_audit()
            self._omissions.unlisted.pop(function_id(unlisted[0]), None)
            collect_again(unlisted[0], items)
        return result

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        plan, ours = self._inputs.plan, [item for item in session.items if is_ours(item)]
        cases = list(dict.fromkeys(case for item in ours for case in cases_of(item)))
        self._display.selected(only_ours=len(ours) == len(session.items))
        if self.is_listing and not self._typed.collectonly:
            return  # Fixtures can be listed whatever the settings.
        if session.items and not ours and not self._is_audit:
            self._display.say(_NO_AUDIT)
            return
        self._become_audit()
        if not (self.suite_was_found or session.testsfailed or self._problems.found):
            self._problems.add(_NO_SUITE)
        runs = ours and not (self._fault or session.testsfailed)
        if not self.is_listing and (runs or self._problems.found):
            with self._guarded():
                audit = self._open({case.kind for case in cases})
                counts_duels = any(kind_named(case.kind).needs_roster for case in cases)
                if counts_duels and audit.plan.rates_await_rosters:
                    audit.choose_rosters()
                if not self._problems.found:
                    audit.start(cases)
        self._display.clear()
        if self._problems.found:
            self.refuse()
        if self._fault:
            session.items.clear()
        if self.is_listing and plan and plan.awaits_entry_trials:
            self._display.say("The duels follow once the Entry Trials have chosen each roster.")

    # Running

    def judge(self, request: pytest.FixtureRequest, benchmark: Any = None) -> Judged[Any]:
        case: Case = request.param
        try:
            verdict = self.audit.verdict(case)
        except (RunError, InputError) as error:
            verdict = Verdict("error", str(error))
            earlier = self._recorder.results.values() if self._recorder else ()
            if any(result.status == "error" for result in earlier):
                self._fault = str(error)  # As the run's own finding, it is shown before theirs.
            request.session.shouldfail = "arena-bench cannot get more images"
        if verdict is None or verdict.status == "error":
            request.node.stash[STOPPED_BY] = case, verdict
            if benchmark is not None:
                benchmark.skipped = True  # Or it warns that it was never used.
        if verdict is None:
            pytest.skip(PAST_THE_CAP if self.audit.is_capped else NOT_NEEDED)
        if verdict.status == "error":
            pytest.fail(verdict.message, pytrace=False)
        if benchmark is not None:
            self._clock.record(benchmark, self.audit, case)
        judged = Judged(case, verdict, lambda: self.audit.referee.result(case))
        request.node.stash.setdefault(JUDGED, []).append(judged)
        return judged

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if is_ours(item) and self._recorder:
            self._recorder.record(item, call, report)
        return report

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._audit:
            self._audit.close()
        blocked = self._output and self._finish(self._output, session.exitstatus).findings
        # A fault empties the session, which pytest takes for an empty selection.
        emptied = self._fault and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
        if blocked and (emptied or session.exitstatus == pytest.ExitCode.OK):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _finish(self, output: Output, status: int) -> Report:
        results = list(self._recorder.results.values()) if self._recorder else []
        if trouble := self._fault or _TROUBLE.get(status):
            results.append(run_error(trouble))
        audit = self._audit
        if audit:
            judged = {result.case for result in results}
            report = conclude(audit, results, self._omissions.unasked(audit.plan, judged))
        else:
            report = error_report(trouble or _NOT_SELECTED)
        names = [REPORT_FILE, JUNIT_FILE, SUMMARY_FILE]
        folder = self._inputs.settings.out
        paths = [f"Also in {folder}{os.sep}: {', '.join(names)}"]
        paths = [f"Report: {folder / PAGE_FILE}", *paths] if audit else []
        try:
            report = output.write(report, audit)
        except RunError as error:
            report, paths = error_report(str(error)), []
        if report.kept_baseline:
            paths.append(f"The baseline is kept as {folder / report.kept_baseline}")
        self._display.summary = terminal_summary(report, paths)
        return report


def _collect_garbage_seldom(config: pytest.Config) -> None:
    """A run's records live to its end. Walking them again and again was a quarter of a rerun."""
    young, middle, old = gc.get_threshold()
    config.add_cleanup(lambda: gc.set_threshold(young, middle, old))
    gc.set_threshold(young, middle, 1000)


_TROUBLE: dict[int, str] = {
    pytest.ExitCode.INTERRUPTED: "The run was interrupted. The same command resumes it.",
    pytest.ExitCode.INTERNAL_ERROR: "pytest met an internal error; see its output.",
    pytest.ExitCode.USAGE_ERROR: "pytest refused the command; see its output.",
    pytest.ExitCode.NO_TESTS_COLLECTED: "No case was selected.",
}
