"""Gives every setting its short name too. Only `arena-bench run` and `track` load this plugin."""

import argparse
import sys
from typing import Any

import pytest

from arena_bench.options import add_options, prefixed, unknown_option
from arena_bench.plugin.activation import watch_for_rejection
from arena_bench.plugin.entry import short_options

_TAKEN = pytest.StashKey[list[str]]()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    watch_for_rejection(pluginmanager, "")


def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    """By now the installed plugins have their options, and keep them, as pytest-timeout does."""
    typed = {argument.partition("=")[0] for argument in args}

    def add(option: str, **form: Any) -> None:
        try:
            parser.getgroup("arena-bench").addoption(option, **form)
        except argparse.ArgumentError:
            if option in typed:
                early_config.stash.setdefault(_TAKEN, []).append(option)

    add_options(add, "--")
    if unknown := parser.parse_known_and_unknown_args(args)[1]:
        known = [*short_options(), "--case", "--collect-only"]
        raise pytest.UsageError(unknown_option(unknown[0], known, "arena-bench run"))


def pytest_configure(config: pytest.Config) -> None:
    """Anything printed before now would have been captured."""
    for option in config.stash.get(_TAKEN, []):
        print(
            f"arena-bench: {option} goes to an installed pytest plugin that has an option of that "
            f"name. For arena-bench's own setting, write {prefixed(option)}.",
            file=sys.stderr,
        )
