"""Turns the fields of `Settings` into command-line options, for pytest and for the command."""

import argparse
import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import get_origin

from arena_bench.settings import Settings

FIELDS = {field.name: field for field in dataclasses.fields(Settings) if field.metadata}
_DEST_PREFIX = "arena_"
# An empty CI variable, and a second model, must both reach our own refusals.
MODEL_FORM = {"dest": f"{_DEST_PREFIX}model", "action": "append", "nargs": "?", "const": ""}


def option_name(setting: str, prefix: str = "--arena-") -> str:
    return prefix + setting.replace("_", "-")


def prefixed(option: str) -> str:
    """`--seed` is `--arena-seed`, and `--no-gate` is `--no-arena-gate`."""
    return re.sub("^--(no-)?", r"--\1arena-", option)


def setting_of(option: str) -> str | None:
    """In either spelling, and with or without a value."""
    named = re.match("--(?:no-)?(?:arena-)?([a-z-]+)(=|$)", option)
    name = named[1].replace("-", "_") if named else None
    return name if name in FIELDS else None


def options_in(parser: argparse.ArgumentParser) -> set[str]:
    """The long options that its help lists. argparse has no public way to ask for them."""
    listed = re.findall(r"^  (-\S.*?)(?:  |$)", parser.format_help(), re.MULTILINE)
    return set(re.findall(r"--[\w-]+", " ".join(listed)))


def unknown_option(word: str, known: Collection[str], command: str) -> str:
    """Says why `command` does not take this option, and what may have been meant."""
    option = word.partition("=")[0]
    if setting_of(option) and not option.startswith("--no-"):
        return f"`{command}` does not use the setting {option}. Drop it, or see `{command} --help`."
    # The dashes and the prefix would make any two options look alike.
    names = {_bare(one): one for one in known if "arena-" not in one}
    hint = f"See `{command} --help`."
    if near := get_close_matches(_bare(option), names, n=1):
        meant = names[near[0]]
        keeps_prefix = "arena-" in option and setting_of(meant)
        hint = f"Did you mean {prefixed(meant) if keeps_prefix else meant}?"
    return f"{option} is not an option of `{command}`. {hint}"


def _bare(option: str) -> str:
    return option.casefold().replace("_", "-").lstrip("-").replace("arena-", "")


def is_repeatable(setting: str) -> bool:
    field = FIELDS[setting]
    return get_origin(field.type) is tuple or "=" in (field.metadata["metavar"] or "")


def add_options(add: Callable[..., object], prefix: str, settings: Iterable[str] = FIELDS) -> None:
    """`add` is argparse's `add_argument` or pytest's `addoption`. Values stay text until read."""
    for name in settings:
        field = FIELDS[name]
        metavar = field.metadata["metavar"]
        form: dict[str, object] = {"dest": _DEST_PREFIX + name, "metavar": metavar}
        if metavar is None:
            form["action"] = argparse.BooleanOptionalAction
            del form["metavar"]
        elif is_repeatable(name):
            form["action"] = "append"
        elif name == "model":
            form |= MODEL_FORM
        add(option_name(name, prefix), help=_help(name), **form)


def _help(name: str) -> str:
    field = FIELDS[name]
    default = (
        ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
    )
    shown = "" if default in (None, "") or default is False else f" (default: {default})"
    return f"{field.metadata['help']}{shown}"


def given_options(namespace: argparse.Namespace) -> dict[str, object]:
    values = {name: getattr(namespace, _DEST_PREFIX + name, None) for name in FIELDS}
    if len(models := set(values["model"] or [])) == 1:
        values["model"] = models.pop()
    return {name: value for name, value in values.items() if value is not None}


def as_arguments(values: Mapping[str, object]) -> list[str]:
    """The pytest options that would give these values."""
    arguments = []
    for name, value in values.items():
        if isinstance(value, bool):
            arguments.append(option_name(name, "--arena-" if value else "--no-arena-"))
        else:
            items = value if isinstance(value, list | tuple) else [value]
            arguments += [f"{option_name(name)}={item}" for item in items]
    return arguments
