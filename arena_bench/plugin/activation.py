"""Starts the arena in a pytest session, the first time that something asks for it."""

import argparse
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from arena_bench.errors import InputError, Problems
from arena_bench.options import given_options, option_name

if TYPE_CHECKING:
    from arena_bench.plugin.run import ArenaRun

RUN: pytest.StashKey[ArenaRun] = pytest.StashKey()


def activate(config: pytest.Config) -> ArenaRun:
    if RUN not in config.stash:
        from arena_bench.plugin.run import ArenaRun

        config.stash[RUN] = ArenaRun(config, given_options(config.option), _project_file(config))
        config.pluginmanager.register(config.stash[RUN], "arena-bench-run")
    return config.stash[RUN]


def _project_file(config: pytest.Config) -> Path | None:
    """Found from the suite and the working folder. A model's path can move pytest's rootdir."""
    from arena_bench.settings_reader import find_project_file

    here = config.invocation_params.dir
    suites = ((here / argument.partition("::")[0]).resolve() for argument in config.args)
    return find_project_file(here, *(path for path in suites if path.exists()))


def was_not_asked_for(config: pytest.Config) -> bool:
    """A bare `pytest` in a user's project walks into the suite, and must go on working."""
    return RUN not in config.stash and config.args_source is config.ArgsSource.INVOCATION_DIR


def watch_for_rejection(manager: pytest.PytestPluginManager, option: str) -> None:
    """A command with `option` is an audit, even if pytest rejects it before any session starts."""
    config: pytest.Config | None = manager.get_plugin("pytestconfig")

    def after_the_run() -> None:
        if config and sys.exception() and RUN not in config.stash:
            _void_earlier_report(config)

    arguments = config.invocation_params.args if config else ()
    if config and any(re.match(option, str(argument)) for argument in arguments):
        config.add_cleanup(after_the_run)


def _void_earlier_report(config: pytest.Config) -> None:
    from arena_bench.audit.output import Output
    from arena_bench.settings_reader import find_project_file, gather_settings

    # pytest's own parser has just failed, so only the two options that matter here are read.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    # In a project's own pytest command, --out may be somebody else's option.
    is_ours = config.pluginmanager.has_plugin("arena_bench.plugin.short_options")
    for name in ("out", "baseline"):
        short = [option_name(name, "--")] if is_ours else []
        parser.add_argument(option_name(name), *short, nargs="?")
    known, _ = parser.parse_known_args(list(map(str, config.invocation_params.args)))
    settings = gather_settings(given_options(known), find_project_file(Path.cwd()), Problems())
    with suppress(InputError), Output(settings.out) as output:
        output.claim(settings)
