"""Starts the arena in a pytest session, the first time that something asks for it."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from arena_bench.options import given_options
from arena_bench.protocol.cases import KINDS

if TYPE_CHECKING:
    from arena_bench.plugin.run import ArenaRun

# The fixtures that give a test one run for each case of a kind.
CASE_FIXTURES = {f"arena_{kind}": kind for kind in KINDS}
# Every fixture of ours rests on this one. Its name is one that no other project will have.
RUN_FIXTURE = "_arena_bench_run"
RUN: "pytest.StashKey[ArenaRun]" = pytest.StashKey()
# pytest makes a skipped test of an empty parameter list. This stands in, and is then removed.
NO_CASE = object()
MISSPELT = "arena_misspelt"


def command_line_settings(config: pytest.Config) -> dict[str, object]:
    misspelt = (option.removeprefix("--arena-") for option in config.getoption(MISSPELT) or ())
    return dict.fromkeys(misspelt, "") | given_options(config.option)


def project_file(config: pytest.Config) -> Path | None:
    """Found from the suite and the working folder. A model's path can move pytest's rootdir."""
    from arena_bench.settings_reader import find_project_file

    here = config.invocation_params.dir
    suites = ((here / argument.partition("::")[0]).resolve() for argument in config.args)
    return find_project_file(here, *(path for path in suites if path.exists()))


def is_ours(item: pytest.Item) -> bool:
    return RUN_FIXTURE in getattr(item, "fixturenames", ())


def was_not_asked_for(config: pytest.Config) -> bool:
    """A bare `pytest` in a user's project walks into the suite, and must go on working."""
    return RUN not in config.stash and config.args_source is config.ArgsSource.INVOCATION_DIR


def watch_for_rejection(manager: pytest.PytestPluginManager, option: str) -> None:
    """A command with `option` is an audit, even if pytest goes on to reject it."""
    config: pytest.Config | None = manager.get_plugin("pytestconfig")

    def after_the_run() -> None:
        if config and sys.exception() and RUN not in config.stash:
            from arena_bench.plugin.rejected import void_earlier_report

            void_earlier_report(config)

    arguments = config.invocation_params.args if config else ()
    if config and any(re.match(option, str(argument)) for argument in arguments):
        config.add_cleanup(after_the_run)


def activate(config: pytest.Config) -> "ArenaRun":
    if RUN not in config.stash:
        from arena_bench.plugin.run import ArenaRun

        config.stash[RUN] = ArenaRun(config, command_line_settings(config), project_file(config))
        config.pluginmanager.register(config.stash[RUN], "arena-bench-run")
    return config.stash[RUN]
