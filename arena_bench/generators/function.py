"""`py:module:function`: any Python function from prompts and seeds to images."""

import importlib
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from arena_bench.devices import is_out_of_memory
from arena_bench.errors import InputError, RunError, did_you_mean
from arena_bench.files import digest_of
from arena_bench.generators.base import Generator, Identity, Rejected
from arena_bench.generators.batching import render_halving
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

DEFAULT_BATCH_SIZE = 16


class FunctionGenerator(Generator):
    def __init__(self, spec: str, batch_size: int) -> None:
        self._spec = spec
        self._folder = str(Path.cwd())
        with _importable(self._folder):
            self._function = _import_function(spec)
        self.batch_size = batch_size
        self.identity = Identity(self._fingerprint(), weights={}, generation={}, vouched=True)

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        return render_halving(self, shots, self._render_batch)

    def notes(self) -> list[str]:
        if self.identity.fingerprint:
            return []
        return [f"{self._spec} has no `fingerprint` attribute, so no later run reuses its images."]

    def _fingerprint(self) -> str | None:
        declared = getattr(self._function, "fingerprint", None)
        if declared is None:
            return None
        if not isinstance(declared, str) or not declared:
            raise InputError(
                f"The `fingerprint` of {self._spec} is {declared!r}. Make it a string that "
                "changes whenever the images would, or remove it."
            )
        # Two functions may well both call themselves "v1".
        return digest_of(self._spec, declared)

    def _render_batch(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        try:
            with _importable(self._folder):
                result = self._function([s.prompt for s in shots], [s.seed for s in shots])
                if isinstance(result, Iterator):
                    result = list(result)
        except (Exception, SystemExit) as error:
            if is_out_of_memory(error):
                raise
            raise RunError(f"{self._spec} raised {_describe(error)}") from error
        if not isinstance(result, list | tuple):
            raise self._bad_result(f"an object of type {type(result).__name__}")
        if len(result) != len(shots):
            raise self._bad_result(f"{len(result)} images for {len(shots)} prompts")
        return [self._accept(item) for item in result]

    def _accept(self, item: object) -> Image.Image | Rejected:
        if item is None:
            return Rejected(f"{self._spec} returned None in place of the image")
        if not isinstance(item, Image.Image):
            raise self._bad_result(f"a list with an object of type {type(item).__name__}")
        try:
            image = item.convert("RGB")
        except (OSError, ValueError) as error:
            raise self._bad_result(f"an image that cannot be read ({error})") from error
        # A profile or an orientation tag would make the stored image differ from the scored one.
        image.info.clear()
        return image

    def _bad_result(self, what: str) -> RunError:
        return RunError(
            f"{self._spec} returned {what}. It must return a list with one PIL image "
            "(or None) for each prompt."
        )


def open_function(settings: Settings) -> FunctionGenerator:
    return FunctionGenerator(str(settings.model), settings.batch_size or DEFAULT_BATCH_SIZE)


@contextmanager
def _importable(folder: str) -> Iterator[None]:
    """`python -m pytest` puts the working directory on the path, but `pytest` does not."""
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)


def _import_function(spec: str) -> Callable[[list[str], list[int]], object]:
    module_name, _, function_name = spec.removeprefix("py:").partition(":")
    names = [*module_name.split("."), *function_name.split(".")]
    if module_name.endswith(".py") or "/" in module_name or "\\" in module_name or not all(names):
        raise InputError(
            f"{spec!r} is not of the form py:module:function. "
            "For `generate` in models/mine.py, write py:models.mine:generate."
        )
    importlib.invalidate_caches()
    try:
        found: object = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(
            f"{error.name}."
        ):
            raise InputError(
                f"{spec}: there is no module {module_name!r} in {Path.cwd()} or among the "
                "installed packages. Run from the folder that holds it, or set PYTHONPATH."
            ) from None
        raise InputError(f"{spec}: importing {module_name} raised {_describe(error)}") from None
    for name in function_name.split("."):
        if not hasattr(found, name):
            hint = did_you_mean(name, dir(found))
            raise InputError(f"{spec}: {module_name} has no {function_name!r}.{hint}")
        found = getattr(found, name)
    if not callable(found):
        raise InputError(f"{spec} is a {type(found).__name__}, not a function(prompts, seeds).")
    return found


def _describe(error: BaseException) -> str:
    """The exception, with the last place in the user's own code that it passed through."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename not in (__file__, importlib.__file__) and frame.filename[0] != "<"
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
