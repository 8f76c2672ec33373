"""The files that decide a model's pixels, whichever form it came in."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from arena_bench.errors import InputError, Problems
from arena_bench.files import file_digest
from arena_bench.generators.diffusion import layout, weight_files
from arena_bench.generators.diffusion.adapters.files import PEFT_CONFIG, Adapter
from arena_bench.generators.diffusion.families import DENOISERS
from arena_bench.generators.diffusion.layout import INDEX, Component, Part
from arena_bench.generators.diffusion.sources import Source
from arena_bench.generators.diffusion.traits import Traits
from arena_bench.generators.diffusion.weight_files import WeightFile


@dataclass
class Checkpoint:
    # The pipeline folder: the model itself, or the base of a partial one.
    base: Source
    class_name: str
    components: dict[str, Component]
    parts: dict[str, Part] = field(default_factory=dict)
    single_file: WeightFile | None = None
    # The components whose weights are in `single_file`. Their parts are configuration alone.
    in_single_file: list[str] = field(default_factory=list)
    ema: bool = False
    adapters: list[Adapter] = field(default_factory=list)
    # The subfolder of a training checkpoint that stands in for each of these components.
    trained: dict[str, tuple[Source, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def denoiser(self) -> str | None:
        return next((name for name in DENOISERS if name in self.components), None)

    def home_of(self, component: str) -> tuple[Source, str]:
        return self.trained.get(component, (self.base, component))

    def traits(self, names: tuple[str, ...]) -> Traits:
        index = layout.read_json(self.base, INDEX)
        scheduler = self.components.get("scheduler")
        return Traits(
            self.class_name,
            index,
            self._config(self.denoiser or "unet", "config.json"),
            self._config("scheduler", "scheduler_config.json"),
            scheduler.class_name if scheduler else "",
            (*names, *(adapter.path.name for adapter in self.adapters)),
        )

    def _config(self, component: str, name: str) -> dict[str, Any]:
        source, subfolder = self.home_of(component)
        place = f"{subfolder}/{name}".lstrip("/")
        return layout.read_json(source, place) if source.has(place) else {}

    def weights_of(self, component: str) -> list[WeightFile]:
        part = self.parts[component]
        names = (name for name in part.names if name.endswith(".safetensors"))
        return [weight_files.read_header(part.folder / name) for name in names]

    def is_plain(self, component: str) -> bool:
        """Whether the libraries can be given its folder as it is."""
        folder = self.parts[component].folder
        # transformers would apply an adapter that it finds there, and so do we.
        return not (folder / PEFT_CONFIG).exists() and (
            "quantization_config" in self._config(component, "config.json")
            or all(file.is_plain for file in self.weights_of(component))
        )

    def files(self) -> Iterator[tuple[str, Source, str]]:
        """Each file as a name that is the same on any machine, its source and its name there."""
        yield INDEX, self.base, INDEX
        for component, part in self.parts.items():
            for name in part.names:
                yield f"{component}/{name}", part.source, part.place_of(name)
        for number, adapter in enumerate(self.adapters, 1):
            label, part = "lora" if number == 1 else f"lora_{number}", adapter.files
            yield label, part.source, part.place_of(part.names[0])
            for name in part.names[1:]:
                yield f"{label}/{name}", part.source, part.place_of(name)

    def fetch(self) -> None:
        """Downloads what is missing, and checks what can be checked without loading it."""
        files = list(self.files())
        for source in dict.fromkeys(source for _, source, _ in files):
            source.fetch([name for _, owner, name in files if owner is source])
        problems = Problems()
        for component, part in self.parts.items():
            with problems.gather():
                layout.check_shards(part)
                self.weights_of(component)
        for adapter in self.adapters:
            with problems.gather():
                adapter.check()
        problems.raise_any()

    def digests(self) -> dict[str, str]:
        paths = {label: source.folder / name for label, source, name in self.files()}
        if self.single_file:
            paths["checkpoint"] = self.single_file.path
        try:
            with ThreadPoolExecutor() as pool:
                return dict(zip(paths, pool.map(file_digest, paths.values()), strict=True))
        except OSError as error:
            raise InputError(f"A file of the model cannot be read: {error}.") from None
