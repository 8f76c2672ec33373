"""Adds `--model`. A suite's conftest.py asks for it, because the name is not ours alone."""

import argparse
from contextlib import suppress

import pytest

from arena_bench.options import MODEL_FORM
from arena_bench.plugin.activation import watch_for_rejection


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # Where the project has a --model of its own, --arena-model remains.
    with suppress(ValueError, argparse.ArgumentError):
        parser.getgroup("arena-bench").addoption(
            "--model", **MODEL_FORM, metavar="SPEC", help="the same as --arena-model"
        )
        watch_for_rejection(pluginmanager, "--model(=|$)")
