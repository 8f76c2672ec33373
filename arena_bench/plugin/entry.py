"""The pytest entry point.

pytest loads it in every project where arena-bench is installed. Until a run asks for the arena,
it only declares options and fixtures: it imports nothing heavy, prints nothing and writes nothing.
"""

import argparse
from collections.abc import Generator

import pytest

from arena_bench.options import add_options, given_options, prefixed, setting_of
from arena_bench.plugin.activation import (
    CASE_FIXTURES,
    MISSPELT,
    NO_CASE,
    RUN_FIXTURE,
    activate,
    command_line_settings,
    is_ours,
    was_not_asked_for,
    watch_for_rejection,
)

pytest_plugins = ["arena_bench.plugin.fixtures"]
MISSPELT_OPTION = "--arena-misspelt"


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    watch_for_rejection(pluginmanager, "--arena-")
    group = parser.getgroup("arena-bench", "arena-bench (also keys of [tool.arena-bench])")
    add_options(group.addoption, "--arena-")
    group.addoption(MISSPELT_OPTION, dest=MISSPELT, action="append", help=argparse.SUPPRESS)


@pytest.hookimpl(trylast=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> None:
    """Takes over misspelt options, so that they are refused as all our other bad input is."""
    if not any(argument.startswith(("--arena-", "--model")) for argument in args):
        return
    known, unknown = parser.parse_known_and_unknown_args(args)
    for word in unknown:
        option = word.partition("=")[0]
        if option.startswith("--arena-"):
            args[args.index(word)] = f"{MISSPELT_OPTION}={option}"
        elif setting_of(option) and "arena-" not in option and given_options(known):
            raise pytest.UsageError(
                f"pytest shares its options with other plugins, so write {prefixed(option)} here. "
                f"`arena-bench run` takes {option} as well."
            )


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if command_line_settings(session.config):
        run = activate(session.config)
        if run.is_distributed:
            run.refuse()  # Now, before pytest-xdist starts its workers.


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if RUN_FIXTURE not in metafunc.fixturenames or was_not_asked_for(metafunc.config):
        return
    run = activate(metafunc.config)
    run.suite_was_found = True
    for fixture, kind in CASE_FIXTURES.items():
        if fixture in metafunc.fixturenames:
            run.parametrize(metafunc, fixture, kind)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Skipping an audit that nobody named is fine among other tests. Alone, it would be a pass."""
    if items and was_not_asked_for(config) and all(map(is_ours, items)):
        activate(config)


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, object, object]:
    made = yield
    return [item for item in made if not _stands_in(item)] if isinstance(made, list) else made


def _stands_in(item: object) -> bool:
    callspec = getattr(item, "callspec", None)
    return callspec is not None and any(value is NO_CASE for value in callspec.params.values())
