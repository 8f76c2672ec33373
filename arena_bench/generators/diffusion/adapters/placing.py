"""Finds the tensors of a pipeline that an adapter's layer belongs to."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import torch

from arena_bench.generators.diffusion.adapters.changes import TensorChange
from arena_bench.generators.diffusion.adapters.naming import (
    layer_and_role,
    part_and_path,
    spelling_of,
)
from arena_bench.generators.diffusion.families import DENOISERS


@dataclass(frozen=True)
class Target:
    part: str
    layer: Any
    leaf: str
    # The rows of the change that go here. A fused layer's are shared out among several.
    rows: torch.Tensor | None = None


class LayerFinder:
    def __init__(self, pipeline_class: Any, models: Mapping[str, Any]) -> None:
        self._pipeline_class = pipeline_class
        self._models = models
        self._classes = {name: type(model).__name__ for name, model in models.items()}
        self._denoiser = next((name for name in DENOISERS if name in models), "")
        self._targets = {name: dict(_targets_in(name, model)) for name, model in models.items()}

    def split(self, name: str, usual_part: str) -> tuple[str, str]:
        """A name's part, which is `usual_part` or else the denoiser if it has no prefix."""
        part, path = part_and_path(name, self._classes, self._denoiser)
        return part or (usual_part if usual_part in self._models else self._denoiser), path

    def find(
        self, name: str, change: TensorChange, usual_part: str, keys: list[str]
    ) -> list[Target]:
        """Empty unless every row of the change has a place. `keys` are the layer's in the file."""
        leaf = change.leaf
        if not leaf:
            name, _, leaf = name.rpartition(".")
        if target := self._named(f"{name}.{leaf}".lstrip("."), usual_part):
            return [target]
        path = self.split(name, usual_part)[1]
        flat = "lora_unet_" + path.replace(".", "_")
        own = {layer_and_role(key)[1]: key for key in keys}
        spellings = [
            (f"{flat}.lora_down.weight", f"{flat}.lora_up.weight"),
            (f"diffusion_model.{path}.lora_A.weight", f"diffusion_model.{path}.lora_B.weight"),
            *([(own["down"], own["up"])] if "down" in own else []),
        ]
        if self.split(name, usual_part)[0] == self._denoiser:
            for down, up in spellings:
                if targets := self._converted(down, up, change, leaf):
                    return targets
        return []

    def _named(self, name: str, usual_part: str = "") -> Target | None:
        part, path = self.split(name, usual_part)
        spelling = spelling_of(path)
        if target := self._targets.get(part, {}).get(spelling):
            return target
        if part_and_path(name, self._classes, self._denoiser)[0]:
            return None
        # With no prefix, it belongs to the only model that has such a tensor.
        found = [targets[spelling] for targets in self._targets.values() if spelling in targets]
        return found[0] if len(found) == 1 else None

    def _converted(self, down: str, up: str, change: TensorChange, leaf: str) -> list[Target]:
        """For a layer that is named as in the model's original code.

        diffusers knows these names, but drops alphas, biases and whole layers in converting a
        file. So it is given a stand-in whose rows are numbered, and shows where each one goes.
        """
        columns = torch.arange(1.0, change.columns + 1)[None]
        numbers = torch.arange(1.0, len(change.values) + 1)[:, None]
        unet = {"unet_config": self._models["unet"].config} if "unet" in self._models else {}
        converted: Any = {}
        # It reports a name that it does not know with whichever exception it happens to hit.
        with suppress(Exception):
            stand_in = {down: columns.clone(), up: numbers.clone()}
            converted = self._pipeline_class.lora_state_dict(stand_in, **unet)
        tensors = converted[0] if isinstance(converted, tuple) else converted
        targets, covered = [], []
        for key, tensor in tensors.items():
            layer, role = layer_and_role(key)
            if role == "up" and (target := self._named(f"{layer}.{leaf}")):
                targets.append(replace(target, rows=tensor.flatten().long() - 1))
                covered += tensor.flatten().tolist()
            elif role != "down" or not tensor.equal(columns):
                return []
        return targets if sorted(covered) == numbers.flatten().tolist() else []


def _targets_in(part: str, model: Any) -> Iterator[tuple[str, Target]]:
    for path, layer in model.named_modules(remove_duplicate=False):
        own = (*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False))
        leaves = [leaf for leaf, _ in own]
        # An adapter may give a bias to a layer that has none.
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
            leaves.append("bias")
        for leaf in leaves:
            yield spelling_of(f"{path}.{leaf}".lstrip(".")), Target(part, layer, leaf)
