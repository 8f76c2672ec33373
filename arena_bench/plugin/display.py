"""The terminal: a progress bar in place of a thousand dots, and a summary on one screen."""

import io
import os
import time
from collections.abc import Generator
from contextlib import nullcontext
from datetime import timedelta
from typing import Any

import pytest
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from arena_bench.reports.terminal import TerminalSummary
from arena_bench.reports.wording import kind_place

# Set on the reports of our tests, to the kind of their case.
KIND_ATTRIBUTE = "arena_kind"
_USUAL_REPORT_CHARS = "fE"
_SECONDS_BETWEEN_LINES = 15
_SECONDS_BETWEEN_FRAMES = 0.1
_ERASE_LINE = "\r\x1b[K"


class Display:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._bar = Progress(
            "images", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left",
            speed_estimate_period=600,
        )  # fmt: skip
        self._task = self._bar.add_task("")
        self._last_shown = time.monotonic()
        self._bar_is_up = False
        # Whether every selected test is ours, so that no other plugin's output is in the way.
        self._alone = True
        self._failures: list[pytest.TestReport | pytest.CollectReport] = []
        self.summary: TerminalSummary | None = None

    @property
    def _terminal(self) -> pytest.TerminalReporter | None:
        terminal: pytest.TerminalReporter | None
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        return terminal

    @property
    def _condensed(self) -> bool:
        return self._alone and self._config.get_verbosity() <= 0

    def selected(self, only_ours: bool) -> None:
        self._alone = only_ours
        if self._terminal and self._condensed:
            self._terminal.showfspath = False

    def say(self, line: str) -> None:
        if self._terminal:
            self._terminal.write_line(line)

    def progress(self, done: int, total: int) -> None:
        terminal = self._terminal
        if terminal is None:
            return
        self._bar.update(self._task, completed=done, total=total)
        live = terminal.isatty() and self._condensed and not os.environ.get("CI")
        pause = _SECONDS_BETWEEN_FRAMES if live else _SECONDS_BETWEEN_LINES
        if time.monotonic() - self._last_shown < pause:
            return
        self._last_shown = time.monotonic()
        capture: Any = self._config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            if live:
                bar = self._rendered(self._bar.get_renderable()).rstrip("\n")
                terminal.write_raw(_ERASE_LINE + bar, flush=True)
                self._bar_is_up = True
            else:
                seconds = self._bar.tasks[0].time_remaining
                left = f", about {timedelta(seconds=seconds)} left" if seconds else ""
                terminal.write_line(f"arena: {done} of {total} images{left}")
                terminal.flush()

    def clear(self) -> None:
        if self._terminal and self._bar_is_up:
            self._terminal.write_raw(_ERASE_LINE, flush=True)
            self._bar_is_up = False

    def _rendered(self, renderable: RenderableType) -> str:
        writer = self._config.get_terminal_writer()
        text = io.StringIO()
        console = Console(file=text, width=writer.fullwidth, force_terminal=writer.hasmarkup)
        # A command must stay whole to be copied.
        console.print(renderable, crop=False)
        return text.getvalue()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self.clear()

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        status = yield
        if self._condensed and hasattr(report, KIND_ATTRIBUTE):
            return status[0], "", status[2]
        return status

    @pytest.hookimpl(optionalhook=True)
    def pytest_benchmark_group_stats(self) -> list[object] | None:
        """A table with a row for each duel is shown only to those who pass a benchmark option."""
        arguments = self._config.invocation_params.args
        asked = any(argument.startswith("--benchmark-") for argument in map(str, arguments))
        return [] if self._condensed and not asked else None

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed:
            self._failures.append(report)

    pytest_collectreport = pytest_runtest_logreport

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter
    ) -> Generator[None, object, object]:
        """-v shows every failure, and more figures."""
        verbose = self._config.get_verbosity() > 0
        if not verbose:
            self._abridge_failures(terminalreporter)
        try:
            return (yield)
        finally:
            if self.summary:
                terminalreporter.write_sep("=", f"arena-bench: {self.summary.verdict.upper()}")
                if verbose:
                    terminalreporter.write(self._rendered(self.summary.figures) + "\n")
                terminalreporter.write(self._rendered(self.summary.story))

    def _abridge_failures(self, terminal: pytest.TerminalReporter) -> None:
        """In pytest's place, shows the suite's most telling failure and all of the others."""
        option = self._config.option
        others = [one for one in self._failures if _kind(one) == "custom"]
        ours = [one for one in self._failures if _kind(one) != "custom"]
        if len(ours) <= 1:
            return
        if option.tbstyle != "no" and not option.no_summary:
            terminal.write_sep("=", "FAILURES")
            telling = min(ours, key=lambda one: kind_place(_kind(one)))
            for report in (telling, *others):
                terminal.write_sep("_", report.head_line, red=True, bold=True)
                terminal.line(report.longreprtext)
                for title, text in report.sections if option.showcapture != "no" else ():
                    terminal.write_sep("-", title)
                    terminal.line(text.rstrip())
        option.tbstyle = "no"
        # pytest's short summary would list the failures again, a line for each.
        if option.reportchars == _USUAL_REPORT_CHARS:
            terminal.reportchars = "w" if terminal.hasopt("w") else ""


def _kind(report: object) -> str:
    return getattr(report, KIND_ATTRIBUTE, "custom")
