"""Finds the user's own Python code from `py:module:name`, and says where it went wrong."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arena_bench.errors import InputError, did_you_mean

PREFIX = "py:"
_IMPORT_MACHINERY = (__file__, importlib.__file__, pkgutil.__file__)


def resolve(spec: str, wanted: str, folder: Path | None = None) -> Callable[..., Any]:
    """The function or class that `spec` names.

    `wanted` completes "is a list, not ...". The module is looked for in `folder`, which is the
    working directory unless given, and then among the installed packages.
    """
    folder = folder or Path.cwd()
    module, _, name = spec.removeprefix(PREFIX).partition(":")
    if module.endswith(".py") or not all(map(str.isidentifier, f"{module}.{name}".split("."))):
        raise InputError(
            f"{spec!r} is not of the form py:module:name. Spell the module as `import` would: "
            "for `mine` in project/ours.py, write py:project.ours:mine."
        )
    importlib.invalidate_caches()
    try:
        with importable(folder):
            found: object = pkgutil.resolve_name(f"{module}:{name}")
    except (Exception, SystemExit) as error:
        match error:
            case ModuleNotFoundError() if f"{module}.".startswith(f"{error.name}."):
                problem = (
                    f"there is no module {module!r} in {folder} or among the installed packages. "
                    "Run from the folder that holds it, or set PYTHONPATH."
                )
            case AttributeError(name=str(missing)) if module in sys.modules:
                problem = f"{module} has no {name!r}.{did_you_mean(missing, dir(error.obj))}"
            case _:
                problem = f"importing {module} raised {describe(error)}"
        raise InputError(f"{spec}: {problem}") from None
    if not callable(found):
        raise InputError(f"{spec} is a {type(found).__name__}, not {wanted}.")
    return found


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """`python -m pytest` puts the working directory on the path, but `pytest` does not."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(str(folder))


def describe(error: BaseException) -> str:
    """A caught exception, with the last place in the user's own code that it passed through."""
    _catcher, *below = traceback.extract_tb(error.__traceback__)
    frames = [f for f in below if f.filename not in _IMPORT_MACHINERY and f.filename[0] != "<"]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
