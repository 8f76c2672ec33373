"""Finds an adapter's files, and the alphas that are kept outside its tensors."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.adapters import naming
from arena_bench.generators.diffusion.layout import Part, read_json
from arena_bench.generators.diffusion.sources import PICKLE_SUFFIXES, Source
from arena_bench.generators.diffusion.weight_files import WeightFile, read_header

LORA_NAME = "pytorch_lora_weights.safetensors"
PEFT_NAME = "adapter_model.safetensors"
PEFT_CONFIG = "adapter_config.json"
MERGE_IT = "Merge it into its base with the trainer's tools, and audit the result."

# These move part of the base's weights into the adapter, which then fits only what is left.
_CHANGES_THE_BASE = re.compile("pissa|olora|loftq|corda|lora_ga")
# fal's FLUX trainers write PEFT's prefix with no configuration, and an alpha equal to the rank.
_ORIGINAL_FLUX_LAYER = re.compile(r"\.(double|single)_blocks\.")


@dataclass(frozen=True)
class Adapter:
    # The weights, then PEFT's configuration if it lies beside them.
    files: Part
    scale: float = 1.0

    @classmethod
    def at(cls, source: Source, place: str) -> Adapter:
        subfolder, _, name = place.rpartition("/")
        beside = (PEFT_CONFIG,) if source.has(Path(subfolder, PEFT_CONFIG).as_posix()) else ()
        return cls(Part(source, subfolder, (name, *beside)))

    @property
    def path(self) -> Path:
        return self.files.folder / self.files.names[0]

    def check(self) -> None:
        """What the header and the configuration show."""
        file = read_header(self.path)
        if not file.keys:
            raise InputError(f"{self.path} holds no tensors. Save it again.")
        if found := naming.other_format(file.keys):
            raise InputError(
                f"{self.path} is {found[0]}, as its tensor {found[1]} shows, and that format "
                f"cannot be applied exactly. {MERGE_IT}"
            )
        self.alphas(file)

    def alphas(self, file: WeightFile) -> Alphas:
        """diffusers keeps PEFT's configuration in the file's metadata, and PEFT beside the file."""
        config: dict[str, Any] = {}
        if stated := file.metadata.get("lora_adapter_metadata"):
            try:
                config = {**json.loads(stated)}
            except ValueError, TypeError:
                raise InputError(
                    f"The metadata of {self.path} is damaged. Save it again."
                ) from None
        elif PEFT_CONFIG in self.files.names:
            config = read_json(self.files.source, self.files.place_of(PEFT_CONFIG))
        elif _lost_its_alpha(file):
            raise InputError(
                f"{self.path} was saved by PEFT, which keeps the adapter's alpha in "
                f"{PEFT_CONFIG}. Put that file beside it."
            )
        for key, value in config.items():
            option = key.rpartition(".")[2]
            if (option == "peft_type" and value != "LORA") or (
                option == "init_lora_weights" and _CHANGES_THE_BASE.match(str(value))
            ):
                raise InputError(
                    f"{self.path} is a PEFT adapter with {option} {value}, which cannot be "
                    f"applied exactly. {MERGE_IT}"
                )
        return Alphas(self.path, config)


@dataclass(frozen=True)
class Alphas:
    path: Path
    # PEFT's options. In a file for a whole pipeline, each follows the name of its part.
    config: dict[str, Any]

    def strength(self, part: str, layer: str, rank: int, own_alpha: float | None) -> float:
        """What a layer's product is multiplied by. `layer` is its path in `part`."""
        if own_alpha is not None:
            return own_alpha / rank
        prefix = f"{part}." if f"{part}.lora_alpha" in self.config else ""
        if f"{prefix}lora_alpha" not in self.config:
            return 1.0

        def option(name: str, patterns: str) -> Any:
            by_layer = self.config.get(prefix + patterns) or {}
            matches = (by_layer[key] for key in by_layer if re.fullmatch(rf"(.*\.)?({key})", layer))
            return next(matches, self.config.get(prefix + name))

        if (stated := option("r", "rank_pattern")) not in (None, rank):
            raise InputError(
                f"The layer {layer} of {self.path} has rank {rank}, but its PEFT configuration "
                f"says {stated}, so its alpha is not known. Use the configuration that was saved "
                "with it."
            )
        stabilised = self.config.get(f"{prefix}use_rslora")
        return float(option("lora_alpha", "alpha_pattern")) / (
            math.sqrt(rank) if stabilised else rank
        )


def _lost_its_alpha(file: WeightFile) -> bool:
    by_peft = file.path.name == PEFT_NAME or any(naming.PEFT_PREFIX in key for key in file.keys)
    settled = (key.endswith(".alpha") or _ORIGINAL_FLUX_LAYER.search(key) for key in file.keys)
    return by_peft and not any(settled)


def saved_by_peft(source: Source) -> list[Adapter]:
    """In the folder itself, or in a subfolder for each part that was trained."""
    places = (name for name in source.files if Path(name).name == PEFT_NAME)
    return [Adapter.at(source, name) for name in places if not name.startswith("checkpoint-")]


def find_adapters(path: Path) -> list[Adapter]:
    """`path` itself, or the one adapter in that folder."""
    path = path.expanduser()
    if not path.exists():
        raise InputError(f"The LoRA {path} does not exist. Name a .safetensors file or a folder.")
    if not path.is_dir():
        return [Adapter.at(Source(path.parent), path.name)]
    source = Source(path)
    if LORA_NAME in source.files:
        return [Adapter.at(source, LORA_NAME)]
    if adapters := saved_by_peft(source):
        return adapters
    names = source.names_in("")
    pickles = [n for n in names if n.endswith(PICKLE_SUFFIXES) and re.search("lora|adapter", n)]
    found = [name for name in names if name.endswith(".safetensors")] or pickles
    if len(found) != 1:
        raise InputError(
            f"The LoRA folder {path} must hold one .safetensors file. It has "
            f"{', '.join(found) or 'none'}."
        )
    return [Adapter.at(source, found[0])]
