"""Applies every tensor of an adapter to a pipeline's models, or refuses the file."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import nn

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.adapters.changes import TensorChange, changes_of
from arena_bench.generators.diffusion.adapters.files import MERGE_IT, Adapter
from arena_bench.generators.diffusion.adapters.naming import layer_and_role
from arena_bench.generators.diffusion.adapters.placing import LayerFinder, Target
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.plain_tensors import read_plain
from arena_bench.generators.diffusion.weight_files import IDLE_TENSOR, read_header

_REMEDY = "Use it with the model that it was trained on, which --arena-base or --model names."


def apply_adapter(adapter: Adapter, pipeline_class: Any, models: Mapping[str, Any]) -> None:
    """Models that have no weights yet only show whether it fits."""
    path, kind, folder = adapter.path, pipeline_class.__name__, adapter.files.subfolder
    finder, alphas = LayerFinder(pipeline_class, models), adapter.alphas(read_header(path))
    tensors = read_plain([path])
    layers = _keys_by_layer(tensors, adapter)
    applied, unplaced = 0, []
    # Replacements come first, since the other changes add to them.
    for name, keys in sorted(layers.items(), key=lambda item: item[0] not in tensors):
        layer = {role: tensors[key].float() for role, key in keys.items()}
        strength = partial(alphas.strength, *finder.split(name, folder))
        with refusing(f"The layer {name} of {path} does not fit this {kind}", _REMEDY):
            try:
                changes = list(changes_of(layer, strength))
            except KeyError as error:
                raise InputError(
                    f"{path} lacks tensors, such as the {error} of {name}. Save it again."
                ) from None
            if layer:
                raise InputError(
                    f"Nothing says how to apply {keys[min(layer)]} in {path}. {MERGE_IT}"
                )
            for change in changes:
                targets = finder.find(name, change, folder, list(keys.values()))
                for target in targets:
                    _apply(change.rows(target.rows), target, adapter.scale)
                applied += bool(targets)
                if not (targets or IDLE_TENSOR.search(name) or _is_nothing(change)):
                    unplaced.append(min(keys.values()))
    if not applied:
        raise InputError(
            f"{path} matches nothing in this {kind}, so the base model would be audited in its "
            f"place. Its tensors have names like {min(tensors)}. {_REMEDY}"
        )
    if unplaced:
        raise InputError(
            f"{path} matches only part of this {kind}, which has no place for {len(unplaced)} of "
            f"its layers, such as {unplaced[0]}. {_REMEDY} If this is that model, "
            f"{MERGE_IT.lower()}"
        )


def _keys_by_layer(keys: Mapping[str, object], adapter: Adapter) -> dict[str, dict[str, str]]:
    layers: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for key in keys:
        name, role = layer_and_role(key)
        if (other := layers[name].setdefault(role, key)) != key:
            raise InputError(
                f"{adapter.path} holds two adapters for one layer: {other} and {key}. Save each "
                "in a file of its own, and name both with --arena-lora."
            )
    return layers


def _is_nothing(change: TensorChange) -> bool:
    """Extraction tools write zeros for the layers that did not change."""
    return bool(change.leaf) and change.magnitude is None and not change.values.any()


def _apply(change: TensorChange, target: Target, scale: float) -> None:
    layer = target.layer
    if getattr(layer, target.leaf) is None:
        layer.bias = nn.Parameter(layer.weight.new_zeros(len(layer.weight)), requires_grad=False)
    tensor = getattr(layer, target.leaf)
    # A quantised layer keeps its weight packed, in another shape.
    packed = isinstance(layer, nn.Linear) and target.leaf == "weight"
    shape = (layer.out_features, layer.in_features) if packed else tensor.shape
    if (len(change.values), change.columns) != (shape[0], torch.Size(shape[1:]).numel()):
        raise ValueError(f"it is {len(change.values)}×{change.columns}, the model's {tuple(shape)}")
    if tensor.is_meta:
        return
    if tensor.dtype not in (torch.float32, torch.float16) and _can_run_beside(change, layer):
        _run_beside(change, layer, scale)
        return
    if not tensor.is_floating_point():
        raise ValueError("the model's layer is quantised")
    before, given = tensor.float(), change.whole().reshape(shape)
    after = before + scale * given if change.leaf else before.lerp(given, scale)
    if change.magnitude is not None:
        rows = after.flatten(1)
        after = rows * change.magnitude.reshape(-1, 1) / rows.norm(dim=1, keepdim=True)
    tensor.data = after.reshape(shape).to(tensor.dtype)


def _can_run_beside(change: TensorChange, layer: nn.Module) -> bool:
    plain = isinstance(layer, nn.Linear) or (isinstance(layer, nn.Conv2d) and layer.groups == 1)
    return plain and change.down is not None and change.magnitude is None


def _run_beside(change: TensorChange, layer: Any, scale: float) -> None:
    """Merged layers cost nothing at each step, but bfloat16 would round small changes away."""
    assert change.down is not None
    rank, outputs = len(change.down), len(change.values)
    if isinstance(layer, nn.Linear):
        pair: list[Any] = [
            nn.Linear(layer.in_features, rank, False),
            nn.Linear(rank, outputs, False),
        ]
    else:
        window = (layer.kernel_size, layer.stride, layer.padding, layer.dilation)
        down = nn.Conv2d(layer.in_channels, rank, *window, bias=False)
        pair = [down, nn.Conv2d(rank, outputs, 1, bias=False)]
    for step, values in zip(pair, (change.down, change.values * scale), strict=True):
        step.weight.data = values.reshape(step.weight.shape).to(torch.bfloat16)
    if not hasattr(layer, "loras"):
        layer.loras = nn.ModuleList()
        layer.register_forward_hook(_add_loras)
    layer.loras.append(nn.Sequential(*pair).requires_grad_(False))


def _add_loras(layer: Any, inputs: tuple[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
    for lora in layer.loras:
        output = output + lora(inputs[0].to(torch.bfloat16)).to(output.dtype)
    return output
