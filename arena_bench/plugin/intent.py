"""What a pytest command is for, as far as its options say."""

import argparse
from pathlib import Path

import pytest

from arena_bench.plugin.selection import names_of, selects

# pytest's options that show tests or fixtures, and run no test.
_LISTINGS = {
    "collectonly": "--collect-only",
    "showfixtures": "--fixtures",
    "show_fixtures_per_test": "--fixtures-per-test",
    "setupplan": "--setup-plan",
    "setuponly": "--setup-only",
}


def listing_in(options: argparse.Namespace) -> str | None:
    return next((option for name, option in _LISTINGS.items() if getattr(options, name, 0)), None)


def typed_paths(config: pytest.Config, typed: argparse.Namespace) -> set[Path]:
    here = config.invocation_params.dir
    return {(here / one.partition("::")[0]).resolve() for one in typed.file_or_dir}


def asks_for(test: pytest.Item, typed: argparse.Namespace) -> bool:
    """Whether the command line names this test's file or folder, and takes nothing out again."""
    if typed.keyword or typed.markexpr or typed.deselect or getattr(typed, "lf", False):
        return False
    file = test.path.resolve()
    return not typed_paths(test.config, typed).isdisjoint((file, file.parent))


def may_be_deselected_whole(test: pytest.Item) -> bool:
    """Whether -m or --deselect could remove it, while no other option has to see its ids."""
    option = test.config.option
    by_id = getattr(option, "lf", False) or any("[" in one for one in test.config.args)
    narrows = option.markexpr or option.deselect
    return bool(narrows) and not by_id and selects(option.keyword, names_of(test))
