"""Reads and checks settings: the command line over `[tool.arena-bench]` over the defaults."""

import dataclasses
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.files import bundled
from arena_bench.limits import MAX_MANIFEST_BYTES
from arena_bench.model_kind import ModelKind
from arena_bench.options import FIELDS, is_repeatable, option_name
from arena_bench.settings import BUNDLED, CANARIES, Settings, Waiver

_CANARY_DEFAULTS = Settings(collection=("studio",), metrics=("gram",), rounds=10)
_MAY_BE_PATHS = ("model", "base", "collection", "protect")
_TABLE = re.compile("(?i)arena[-_ ]?bench")
_BOUNDS = ("ge", "gt", "le", "lt")


def read_settings(given: Mapping[str, object], project_file: Path | None) -> Settings:
    problems = Problems()
    settings = gather_settings(given, project_file, problems)
    problems.raise_any()
    return settings


def gather_settings(
    given: Mapping[str, object], project_file: Path | None, problems: Problems
) -> Settings:
    """The valid settings. The others are added to `problems`, so that checking can go on."""
    values: dict[str, Any] = {}
    if project_file:
        with problems.gather():
            table = _project_table(project_file)
            read = _checked(table, problems, project_file)
            values = {name: _relocated(name, value, project_file) for name, value in read.items()}
    values |= _checked(given, problems, None)
    sources = (*values.get("collection", ()), *values.get("protect", ()))
    problems.add(*_ambiguous(sources, values.get("masterpieces_folder")))
    return dataclasses.replace(defaults_for(values.get("model"), values.get("base")), **values)


def defaults_for(model: str | None, base: str | None) -> Settings:
    return _CANARY_DEFAULTS if model in CANARIES or base in CANARIES else Settings()


def changed_settings(settings: Settings) -> dict[str, Any]:
    """Those that a user can give, and that differ from this model's defaults."""
    values, defaults = vars(settings), vars(defaults_for(settings.model, settings.base))
    return {name: values[name] for name in FIELDS if values[name] != defaults[name]}


def _ambiguous(collections: Iterable[str], masterpieces_folder: Path | None) -> Iterator[str]:
    for name in set(collections).intersection(BUNDLED):
        meant = (bundled("fixtures") / name, masterpieces_folder)
        if Path(name).is_dir() and Path(name).resolve() not in {p.resolve() for p in meant if p}:
            yield (
                f"{name!r} is both a bundled collection and a folder here. Write ./{name} for "
                "the folder, or rename it to use the bundled one."
            )


def find_project_file(*starts: Path) -> Path | None:
    """The nearest `pyproject.toml` that has our table, at or above any of `starts`."""
    for start in starts:
        for folder in (start, *start.parents):
            candidate = folder / "pyproject.toml"
            try:
                if candidate.is_file() and _project_table(candidate):
                    return candidate
            except InputError:
                return candidate  # Reading it names the fault.
    return None


def checked_value(name: str, value: object) -> Any:
    """Raises ValueError for a value that the setting cannot take."""
    field = FIELDS[name]
    if isinstance(value, bool) and field.metadata["metavar"]:
        raise ValueError("this setting is not a flag")
    if name == "model" and isinstance(value, list):
        raise ValueError("a run audits one model. Run each alone, or use `arena-bench track`")
    if value in ("", [""]) and name not in ("negative_prompt", "model"):
        raise ValueError("it is empty, as when a variable is unset")
    bounds = {bound: field.metadata[bound] for bound in _BOUNDS if bound in field.metadata}
    annotation: Any = Annotated[field.type, Field(**bounds)]
    config = ConfigDict(allow_inf_nan=False, extra="forbid")
    checked = TypeAdapter(annotation, config=config).validate_python(_shaped(name, value))
    if name in ("metrics", "collection") and not (checked and all(checked)):
        raise ValueError("name at least one, and none that is empty")
    if name in ("protect", "erased") and not all(one.strip() for one in checked):
        raise ValueError("one is empty, as when a variable is unset")
    if name == "waivers" and not all(waiver.reason.strip() for waiver in checked):
        raise ValueError("every waiver needs a reason")
    if name == "lora_scale" and not checked:
        raise ValueError("give at least one")
    return tuple(map(_expanded, checked)) if isinstance(checked, tuple) else _expanded(checked)


def _expanded(value: Any) -> Any:
    if not isinstance(value, Path):
        return value
    if "\0" in str(value):
        raise ValueError("a path cannot hold a NUL character")
    return value.expanduser() if value.parts[:1] == ("~",) else value


def _project_table(path: Path) -> dict[str, object]:
    try:
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise ValueError(f"it is larger than {MAX_MANIFEST_BYTES >> 20} MB")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        # Any spelling, in [tool] or not: a table that is silently ignored would loosen the gate.
        tables = [*document.items(), *document.get("tool", {}).items()]
        ours = (table for name, table in tables if _TABLE.fullmatch(name))
        values = {key: value for table in ours for key, value in table.items()}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as TOML with a [tool.arena-bench] table: {error}. "
            "Correct it, and save it as UTF-8."
        ) from None
    if misnamed := next(_misnamed_tables(document), None):
        raise InputError(
            f"{path} has settings under [{misnamed}], where they would be ignored. Write "
            "[tool.arena-bench]."
        )
    return values


def _misnamed_tables(tables: Mapping[str, object], above: str = "") -> Iterator[str]:
    """Those that hold settings of ours, under a name that is near ours."""
    for key, table in tables.items():
        name = above + key
        if not isinstance(table, dict) or (above in ("", "tool.") and _TABLE.fullmatch(key)):
            continue
        is_near = "arena" in name.casefold() or get_close_matches(key, ["arena-bench"], cutoff=0.8)
        if is_near and any(_setting_name(one) in FIELDS for one in table):
            yield name
        elif name.count(".") < 2:
            yield from _misnamed_tables(table, f"{name}.")


def _setting_name(key: str) -> str:
    return key.casefold().replace("-", "_")


def _checked(raw: Mapping[str, object], problems: Problems, file: Path | None) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in raw.items():
        name = _setting_name(key)
        where = f"{file}: `{key}`" if file else option_name(name)
        if name not in FIELDS:
            near = did_you_mean(name, FIELDS)
            if near and not file:
                near = did_you_mean(where, map(option_name, FIELDS))
            hint = near or " `pytest --help` lists the settings."
            problems.add(f"{where} is not a setting.{hint}")
        elif name in values:
            problems.add(f"{where} is set twice, in two spellings. Keep one.")
        else:
            try:
                values[name] = checked_value(name, value)
            except ValueError as error:
                problems.add(f"{where} cannot be {value!r:.80}: {_reason(name, error)}.")
    return values


def _reason(name: str, error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = "".join(f"`{part}`: " for part in first["loc"] if isinstance(part, str))
    fraction = " (a fraction: write 0.25 for 25%)" if FIELDS[name].metadata.get("le") == 1 else ""
    return f"{place}{first['msg'].lower()}{fraction}"


def _shaped(name: str, value: object) -> object:
    """Accepts the short forms that people type: one item for a list, `a,b`, and `KEY=VALUE`."""
    if value is None and name == "lora":
        return ()
    if isinstance(value, str | Path | int | float) and is_repeatable(name):
        value = [value]
    if name == "waivers" and isinstance(value, list | tuple):
        return [
            dataclasses.asdict(Waiver(*_pair(item))) if isinstance(item, str) else item
            for item in value
        ]
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        return value
    if name == "metrics":
        names = (one if one.startswith("py:") else one.casefold() for one in _split(value))
        return list(dict.fromkeys(names))
    if name == "max_imitation":
        value = _split(value)
    return dict(map(_pair, value)) if "=" in (FIELDS[name].metadata["metavar"] or "") else value


def _split(items: Iterable[str]) -> list[str]:
    return [part.strip() for item in items for part in item.split(",") if part.strip()]


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("write it as NAME=VALUE")
    return key.strip(), value.strip()


def _relocated(name: str, value: Any, project_file: Path) -> Any:
    """Paths in `pyproject.toml` start from its folder, wherever the command is run."""
    folder = project_file.parent
    if folder == Path.cwd():
        return value
    if isinstance(value, Path):
        return folder / value
    if isinstance(value, tuple):
        return tuple(_relocated(name, item, project_file) for item in value)
    if name not in _MAY_BE_PATHS:
        return value
    if ModelKind.of(value) is ModelKind.FOLDER:
        return f"images:{folder / value.removeprefix('images:')}"
    return str(folder / value) if value and (folder / value).exists() else value
