"""The pytest entry point.

pytest loads it in every project where arena-bench is installed. Until a run asks for the arena,
it only declares options and fixtures: it imports nothing heavy, prints nothing and writes nothing.
"""

from collections.abc import Generator

import pytest

from arena_bench.options import (
    FIELDS,
    add_options,
    given_options,
    option_name,
    prefixed,
    setting_of,
    unknown_option,
)
from arena_bench.plugin.activation import RUN, activate, was_not_asked_for, watch_for_rejection
from arena_bench.plugin.items import CASE_FIXTURES, RUN_FIXTURE, is_ours, stands_in

pytest_plugins = ["arena_bench.plugin.fixtures"]
_PREFIXES = ("--arena-", "--no-arena-")


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    watch_for_rejection(pluginmanager, "|".join(_PREFIXES))
    group = parser.getgroup("arena-bench", "arena-bench (also keys of [tool.arena-bench])")
    add_options(group.addoption, "--arena-")


@pytest.hookimpl(trylast=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> None:
    """pytest would refuse these options too, but without saying what was meant."""
    if not any(argument.startswith((*_PREFIXES, "--model")) for argument in args):
        return
    known, unknown = parser.parse_known_and_unknown_args(args)
    for option in (word.partition("=")[0] for word in unknown):
        if option.startswith(_PREFIXES):
            raise pytest.UsageError(unknown_option(option, short_options(), "pytest"))
        if setting_of(option) and given_options(known):
            raise pytest.UsageError(
                f"pytest shares its options with other plugins, so write {prefixed(option)} here. "
                f"`arena-bench run` takes {option} as well."
            )


def short_options() -> list[str]:
    flags = (name for name, field in FIELDS.items() if not field.metadata["metavar"])
    return [*(option_name(n, "--") for n in FIELDS), *(option_name(n, "--no-") for n in flags)]


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    """A listing is no gate. --fixtures ignores its session's exit status, so it is set here."""
    status = yield
    run = config.stash.get(RUN, None)
    if run and run.is_listing and run.is_gate and status == pytest.ExitCode.OK:
        return pytest.ExitCode.TESTS_FAILED
    return status


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if given_options(session.config.option):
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
    return [item for item in made if not stands_in(item)] if isinstance(made, list) else made
