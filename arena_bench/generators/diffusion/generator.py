"""The generator for any diffusers pipeline. It imports torch only when it is first used."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from PIL import Image

from arena_bench.devices import free_memory
from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Generator, Identity, Rejected
from arena_bench.generators.batching import render_halving
from arena_bench.generators.diffusion import tokens
from arena_bench.generators.diffusion.failures import summary_of
from arena_bench.generators.diffusion.families import Family
from arena_bench.generators.diffusion.quiet import quiet
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

if TYPE_CHECKING:
    from arena_bench.generators.diffusion.renderer import Renderer


class DiffusionGenerator(Generator):
    """Subclasses say where the pipeline comes from."""

    borrowed = False

    def __init__(
        self, identity: Identity, family: Family, settings: Settings, notes: list[str]
    ) -> None:
        self.identity = identity
        self.batch_size = settings.batch_size or 1
        self._family = family
        self._settings = settings
        self._notes = notes
        self._renderer: Renderer | None = None
        self._runtime: dict[str, str] = {}

    @abstractmethod
    def _pipeline_class(self) -> Any: ...

    @abstractmethod
    def _load_tokenizers(self) -> list[Any]:
        """New ones: the pipeline's own may be in use on the rendering thread."""

    @abstractmethod
    def _load_pipeline(self) -> Any: ...

    @cached_property
    def _tokenizers(self) -> list[Any]:
        return self._load_tokenizers()

    def spare_tokens(self, prompts: Sequence[str]) -> list[int] | None:
        with quiet():
            return tokens.spare_tokens(
                self._pipeline_class(), self._family, self._tokenizers, prompts
            )

    def prepare(self, shots: Sequence[Shot]) -> None:
        self._ready().upcoming.extend(shots)

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        renderer = self._ready()

        def render_batch(batch: Sequence[Shot]) -> list[Image.Image | Rejected]:
            if self.batch_size != renderer.sizer.size:
                renderer.sizer.shrink_to(self.batch_size)
            images = renderer.render(batch)
            self.batch_size = renderer.sizer.size
            return images

        try:
            with quiet():
                return render_halving(self, shots, render_batch)
        except RunError:
            raise
        except Exception as error:
            raise RunError(f"The pipeline failed while rendering ({summary_of(error)}).") from error
        finally:
            self._runtime = renderer.runtime()

    def runtime(self) -> dict[str, str]:
        return self._runtime

    def notes(self) -> list[str]:
        return list(dict.fromkeys(self._notes))

    def close(self) -> None:
        if self._renderer is None:
            return
        self._renderer.close()
        self._renderer = None
        if self._runtime["device"] != "cpu":
            free_memory()

    def _ready(self) -> Renderer:
        if self._renderer is None:
            with quiet():
                from arena_bench.generators.diffusion.renderer import Renderer

                self._check_settings()
                pipeline = self._load_pipeline()
                self._renderer = Renderer(pipeline, self._family, self._settings, self.borrowed)
            self.batch_size = self._renderer.sizer.size
            self._runtime = self._renderer.runtime()
            self._notes += self._renderer.notes
        return self._renderer

    def _check_settings(self) -> None:
        from arena_bench.generators.diffusion.sampling import check_settings

        check_settings(self._pipeline_class(), self._family, self._settings)
        negative = self._settings.negative_prompt
        if negative and (spare := self.spare_tokens([negative])) and spare[0] < 0:
            raise InputError(
                f"The negative prompt is {-spare[0]} tokens over the model's limit. Shorten it."
            )
