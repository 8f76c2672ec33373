"""Which files of a diffusers folder make up each part of a pipeline."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.sources import PICKLE_SUFFIXES, Source

INDEX = "model_index.json"
# They censor or mark images, or serve image prompts: never downloaded, hashed or run.
UNUSED_PARTS = ("safety_checker", "feature_extractor", "image_encoder", "watermarker")

_WEIGHTS = re.compile(
    r"(diffusion_pytorch_)?model(\.(?P<variant>\w+))?(-\d+-of-\d+)?"
    r"\.safetensors(\.index(\.(?P<index_variant>\w+))?\.json)?"
)
_CONFIG = re.compile(r"(?!adapter_).*config\.json")
_WEIGHTLESS = re.compile("Tokenizer|Scheduler|Processor|FeatureExtractor")
_TEXT_SUFFIXES = (".json", ".txt", ".model", ".jinja")


@dataclass(frozen=True)
class Component:
    """One entry of a pipeline's index."""

    library: str
    class_name: str

    @property
    def has_weights(self) -> bool:
        return not _WEIGHTLESS.search(self.class_name)


@dataclass(frozen=True)
class Part:
    """The files that a component is loaded from."""

    source: Source
    subfolder: str
    names: tuple[str, ...]
    variant: str | None = None

    @property
    def folder(self) -> Path:
        return self.source.folder / self.subfolder

    def place_of(self, name: str) -> str:
        return PurePosixPath(self.subfolder, name).as_posix()


def read_json(source: Source, name: str) -> dict[str, Any]:
    try:
        return {**json.loads(source.read(name))}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{name} in {source.label} is not a readable JSON object ({error}). "
            "Save or copy the model again."
        ) from None


def read_index(source: Source) -> tuple[str, dict[str, Component]]:
    """The text-to-image pipeline class and the components that it runs."""
    index = read_json(source, INDEX)
    components = {
        name: Component(str(entry[0]), str(entry[1]))
        for name, entry in index.items()
        if isinstance(entry, list) and len(entry) == 2 and entry[0]
        if not name.startswith("_") and name not in UNUSED_PARTS
    }
    class_name = index.get("_class_name")
    custom = [
        name
        for name, component in components.items()
        if f"{component.library}.py" in source.names_in(name) or not _is_installed(component)
    ]
    if custom or isinstance(class_name, list):
        raise InputError(
            f"{source.label} needs remote code for its {', '.join(custom) or 'pipeline'}, which "
            "is never run. Load it yourself in a function, and audit py:module:function."
        )
    if not isinstance(class_name, str):
        raise InputError(f"{INDEX} in {source.label} has no _class_name. Save the pipeline again.")
    return re.sub("Img2Img|Inpaint", "", class_name), components


def _is_installed(component: Component) -> bool:
    """Some classes are listed under their package in `diffusers.pipelines`."""
    if component.library in ("diffusers", "transformers"):
        return True
    return (
        PathFinder.find_spec(component.library, [str(diffusers_folder() / "pipelines")]) is not None
    )


def diffusers_folder() -> Path:
    """Found without importing it."""
    spec = find_spec("diffusers")
    assert spec is not None
    return Path(str(spec.origin)).parent


def text_part(source: Source, subfolder: str) -> Part:
    """A tokenizer, a scheduler, or the configuration of a model."""
    names = tuple(
        name
        for name in source.names_in(subfolder)
        if name.endswith(_TEXT_SUFFIXES) and ".index." not in name
    )
    if not names:
        raise InputError(
            f"{source.label} has nothing in {subfolder}/, which its pipeline needs. "
            "Copy or download the whole model."
        )
    return Part(source, subfolder, names)


def model_part(source: Source, subfolder: str, variants: Sequence[str | None]) -> Part:
    """A model's configuration, and its weights in the first of `variants` that it has."""
    present = source.names_in(subfolder)
    weights: dict[str | None, list[str]] = {}
    for name in present:
        if match := _WEIGHTS.fullmatch(name):
            weights.setdefault(match["variant"] or match["index_variant"], []).append(name)
    for variant in variants:
        if variant in weights and "config.json" in present:
            configs = [name for name in present if _CONFIG.fullmatch(name)]
            return Part(source, subfolder, (*configs, *weights[variant]), variant)
    where = f"{subfolder or '.'}/ in {source.label}"
    if not weights and (pickles := [name for name in present if name.endswith(PICKLE_SUFFIXES)]):
        raise pickle_refusal(f"{pickles[0]} in {where}")
    lacking = "safetensors weights" if "config.json" in present else "config.json"
    raise InputError(f"{where} has no {lacking}. Copy or download the whole model.")


def check_shards(part: Part) -> None:
    """Also keeps an index from leading to a file that is pickled or not in the fingerprint."""
    for index in (name for name in part.names if ".index." in name):
        shards = read_json(part.source, part.place_of(index)).get("weight_map", {})
        if absent := sorted(set(shards.values()) - set(part.names)):
            raise InputError(
                f"{part.folder / index} lists {absent[0]}, which is not a safetensors file "
                "beside it. Copy or download the whole model."
            )


def pickle_refusal(what: str) -> InputError:
    return InputError(
        f"{what} is a pickle, which can run code when it is loaded. If you trust it, load it "
        "yourself and save it as safetensors, as `save_pretrained` does."
    )
