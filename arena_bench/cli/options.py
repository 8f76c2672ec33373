"""Settings for subcommands: the same as pytest's, with or without the `arena-` prefix."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from arena_bench.options import FIELDS, add_options, given_options, prefixed
from arena_bench.settings import Settings


def add_setting(parser: argparse.ArgumentParser, option: str, **form: Any) -> None:
    """In both spellings. Alone, it is for a setting whose default or help is the command's own."""
    listed = parser.add_argument(option, **form)
    form |= {"dest": listed.dest, "help": argparse.SUPPRESS}
    parser.add_argument(prefixed(option), **form)


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    """Adds the named settings as options, or all of them."""
    add_options(partial(add_setting, parser), "--", names or FIELDS)


def settings_from(arguments: argparse.Namespace) -> Settings:
    from arena_bench.settings_reader import find_project_file, read_settings

    return read_settings(given_options(arguments), find_project_file(Path.cwd()))
