"""Voids the earlier report when pytest rejects an audit's command before any session starts."""

import argparse
from contextlib import suppress
from pathlib import Path

import pytest

from arena_bench.audit.output import Output
from arena_bench.errors import InputError, Problems
from arena_bench.options import given_options, option_name
from arena_bench.settings_reader import find_project_file, gather_settings


def void_earlier_report(config: pytest.Config) -> None:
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
