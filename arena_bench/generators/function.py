"""`py:module:function`: any Python function from prompts and seeds to images."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from arena_bench.devices import is_out_of_memory
from arena_bench.errors import InputError, RunError
from arena_bench.files import digest_of
from arena_bench.generators.base import Generator, Identity, Rejected
from arena_bench.generators.batching import render_halving
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings
from arena_bench.user_code import describe, importable, resolve

DEFAULT_BATCH_SIZE = 16


class FunctionGenerator(Generator):
    def __init__(self, spec: str, batch_size: int) -> None:
        self._spec = spec
        self._folder = Path.cwd()
        self._function = resolve(spec, "a function(prompts, seeds)")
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
            with importable(self._folder):
                result = self._function([s.prompt for s in shots], [s.seed for s in shots])
                if isinstance(result, Iterator):
                    result = list(result)
        except (Exception, SystemExit) as error:
            if is_out_of_memory(error):
                raise
            raise RunError(f"{self._spec} raised {describe(error)}") from error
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
