"""Tells a selection that the user typed from cases that dropped out some other way.

A skip in `addopts` or a conftest.py is out of sight, and must not turn a leak into exit 0.
"""

import argparse
from collections.abc import Collection, Generator

import pytest

from arena_bench.errors import some
from arena_bench.plugin.intent import typed_paths
from arena_bench.plugin.items import UNLISTED, cases_of, function_id, stands_in
from arena_bench.plugin.selection import names_of, selects
from arena_bench.protocol.case import Case
from arena_bench.protocol.plan import Plan


class Omissions:
    # The options on the command line itself, without `addopts` and PYTEST_ADDOPTS.
    typed: argparse.Namespace

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._collected: list[pytest.Item] = []
        # By function, the stand-ins that their cases have not replaced.
        self.unlisted: dict[object, pytest.Item] = {}
        self._ran: set[str] = set()
        self._last_failed: Collection[str] = ()

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        """pytest calls this as soon as the object is registered."""
        self.typed = parser.parse_known_args(self._config.invocation_params.args)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, object, object]:
        """Before any plugin has removed one."""
        self._collected += [item for item in items if cases_of(item)]
        self.unlisted |= {function_id(item): item for item in items if stands_in(item, UNLISTED)}
        if getattr(self.typed, "lf", False):
            failed = self._config.cache.get("cache/lastfailed", {})
            # When none of its failures is among the tests, --lf runs them all.
            self._last_failed = failed if any(item.nodeid in failed for item in items) else ()
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and not report.skipped:
            self._ran.add(report.nodeid)

    def unasked(self, plan: Plan, judged: Collection[Case]) -> str | None:
        """Names the cases that the command line includes, but that have no verdict."""
        keyword, by_node = self.typed.keyword, self._last_failed or self._names_its_files()
        expected = set(plan.cases())
        if keyword.strip() or by_node:
            # A user's own test may look at a case without judging it, if it was picked out.
            wanted = (item for item in self._collected if self._selects(item))
            dropped = (item for item in wanted if item.nodeid not in self._ran)
            absent = expected.difference(*map(cases_of, self._collected))
            expected = {case for item in dropped for case in cases_of(item)}
            expected |= {one for one in absent if not by_node and selects(keyword, [one.name])}
        names = [case.name for case in expected.difference(judged)]
        lacks_duels = plan.awaits_entry_trials
        if keyword.strip() or by_node:
            lacks_duels = any(map(self._selects, self.unlisted.values()))
        if lacks_duels:
            names.append("test_duel[...]")
        if not names:
            return None
        return (
            f"These cases did not run, so a leak could go unseen: {some(names, most=3)}. Look for "
            "what skips or deselects them, such as --benchmark-skip, -m, -k, --deselect or "
            "--ignore in `addopts` or PYTEST_ADDOPTS, or a conftest.py. If your suite lacks them, "
            "`arena-bench init` adds them. To run only a part, choose it on the command line with "
            "-k, a node id, --lf or --case."
        )

    def _selects(self, item: pytest.Item) -> bool:
        failed_last = not self._last_failed or item.nodeid in self._last_failed
        return failed_last and selects(self.typed.keyword, names_of(item))

    def _names_its_files(self) -> bool:
        """Whether every case came from a file or node id that was typed, and none from a folder."""
        if getattr(self._config.option, "lf", False) and not self.typed.lf:
            return False  # It narrows a file while it is collected.
        named = typed_paths(self._config, self.typed)
        files = {item.path for item in self._collected}
        return any(path.is_file() for path in named) and all(f.resolve() in named for f in files)
