"""Opens diffusers models: from files, or from a pipeline that is already in memory."""

from typing import Any

from arena_bench.devices import half_dtypes
from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator, Identity
from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.classes import class_of, skeleton_of
from arena_bench.generators.diffusion.families import generation_of
from arena_bench.generators.diffusion.forms import resolve
from arena_bench.generators.diffusion.generator import DiffusionGenerator
from arena_bench.generators.diffusion.keys import fingerprint_of, former_key
from arena_bench.generators.diffusion.layout import Component
from arena_bench.generators.diffusion.precision import dtype_in_effect, half_dtype
from arena_bench.generators.diffusion.quiet import quiet
from arena_bench.generators.diffusion.sources import canary_folder
from arena_bench.generators.diffusion.traits import with_defaults
from arena_bench.settings import Settings

CANARY_SAMPLING = (8, 1.0)


def open_diffusers(settings: Settings) -> Generator:
    """Downloads and hashes the model's files, without loading them."""
    generator = _CheckpointGenerator(settings)
    generator.download_and_identify()
    return generator


def preview_diffusers(settings: Settings) -> Generator:
    """Refuses all that a model's configuration can show, before its weights are downloaded.

    The result can count tokens, and nothing more.
    """
    generator = _CheckpointGenerator(settings)
    generator.rehearse()
    return generator


def pending_downloads(settings: Settings) -> list[tuple[str, int | None]]:
    """The name and size in bytes of each file that `open_diffusers` would download."""
    return [
        (f"{source.label}/{name}", source.files[name])
        for _, source, name in _CheckpointGenerator(settings).checkpoint.files()
        if not (source.folder / name).exists()
    ]


def borrow_pipeline(pipeline: Any, settings: Settings) -> Generator:
    """Renders with a live pipeline, where it is and in its dtype. `close` leaves it as found."""
    from arena_bench.generators.diffusion.in_memory import InMemoryGenerator

    return InMemoryGenerator(pipeline, settings)


class _CheckpointGenerator(DiffusionGenerator):
    checkpoint: Checkpoint

    def __init__(self, asked: Settings) -> None:
        self.checkpoint, self._traits = resolve(asked)
        is_canary = self.checkpoint.base.folder.resolve().parent == canary_folder()
        settings = with_defaults(self._traits, asked, CANARY_SAMPLING if is_canary else None)
        unknown = Identity(None, {}, generation_of(settings))
        super().__init__(unknown, self._traits.family, settings, self.checkpoint.notes)
        self._asked = asked

    def download_and_identify(self) -> None:
        checkpoint, settings, file = self.checkpoint, self._settings, self.checkpoint.single_file
        checkpoint.fetch()
        self._dtype = dtype_in_effect(settings, half_dtype(checkpoint, self._traits))
        weights, scales = checkpoint.digests(), [one.scale for one in checkpoint.adapters]
        # One file can hold both sets of weights, so its hash does not say which is used.
        contents = (weights, scales, checkpoint.ema and file is not None)
        # 0.1.0 dropped parts of adapters and of scaled weights, so its images of them are wrong.
        plain = all(map(checkpoint.is_plain, checkpoint.parts)) and (file is None or file.is_plain)
        former = former_key(contents, self._family, self._asked, settings, self._dtype)
        self.identity = Identity(
            fingerprint_of(contents, settings, self._dtype),
            weights,
            generation_of(settings),
            former=former if plain and not scales else None,
        )

    def rehearse(self) -> None:
        checkpoint, problems = self.checkpoint, Problems()
        for _, source, name in checkpoint.files():
            if not name.endswith(".safetensors"):
                source.read(name)
        with quiet():
            from arena_bench.generators.diffusion.adapters.merging import apply_adapter
            from arena_bench.generators.diffusion.loading import load_weightless
            from arena_bench.generators.diffusion.sampling import choose_scheduler

            with problems.gather():
                self._check_settings()
                if "scheduler" in checkpoint.components:
                    choose_scheduler(load_weightless(checkpoint, "scheduler"), self._settings)
            for component in checkpoint.components.values():
                class_of(component)
            adapters = [one for one in checkpoint.adapters if one.path.exists()]
            models = {
                name: skeleton_of(component, checkpoint.parts[name].folder)
                for name, component in checkpoint.components.items()
                if adapters and component.has_weights
            }
            for adapter in adapters:
                with problems.gather():
                    adapter.check()
                    apply_adapter(adapter, self._pipeline_class(), models)
        problems.raise_any()

    def _pipeline_class(self) -> Any:
        return class_of(Component("diffusers", self.checkpoint.class_name))

    def _load_tokenizers(self) -> list[Any]:
        from arena_bench.generators.diffusion.loading import load_weightless

        names = [name for name in self.checkpoint.components if name.startswith("tokenizer")]
        return [load_weightless(self.checkpoint, name) for name in names]

    def _load_pipeline(self) -> Any:
        from arena_bench.generators.diffusion.loading import load_pipeline

        # Now that torch is here, this corrects for later runs an answer that was out of date.
        half_dtypes(self._settings.device)
        try:
            return load_pipeline(self.checkpoint, self._settings, self._dtype)
        finally:
            # Also after a failure, which a half-written file would explain.
            now = self.checkpoint.digests()
            if changed := [name for name in now if now[name] != self.identity.weights[name]]:
                raise InputError(
                    f"{changed[0]} of {self._settings.model} changed while the run was starting. "
                    "Audit a copy that no training job writes to."
                )
