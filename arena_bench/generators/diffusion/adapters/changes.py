"""Works out what the tensors of one adapted layer add to that layer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import torch

from arena_bench.generators.diffusion.adapters.naming import REPLACEMENT

Tensors = dict[str, torch.Tensor]
# From a rank, and the layer's own alpha if it has one, to the factor on its product.
Strength = Callable[[int, float | None], float]


@dataclass(frozen=True)
class TensorChange:
    """To one tensor of a layer: `values`, or the product of `values` and `down`."""

    # "weight" or "bias". Empty for a replacement, whose name says which tensor it is.
    leaf: str
    values: torch.Tensor
    down: torch.Tensor | None = None
    # A DoRA gives each row this length afterwards.
    magnitude: torch.Tensor | None = None

    @property
    def columns(self) -> int:
        return (self.values if self.down is None else self.down)[:1].numel()

    def rows(self, chosen: torch.Tensor | None) -> TensorChange:
        if chosen is None:
            return self
        magnitude = None if self.magnitude is None else self.magnitude[chosen]
        return replace(self, values=self.values[chosen], magnitude=magnitude)

    def whole(self) -> torch.Tensor:
        return self.values if self.down is None else self.values @ self.down.flatten(1)


def changes_of(layer: Tensors, strength: Strength) -> Iterator[TensorChange]:
    """Takes each tensor that it uses out of `layer`. Raises KeyError for one that is missing."""
    alpha = float(layer.pop("alpha")) if "alpha" in layer and len(layer) > 1 else None
    if REPLACEMENT in layer:
        yield TensorChange("", layer.pop(REPLACEMENT))
    if "down" in layer or "up" in layer:
        down, up = layer.pop("down"), layer.pop("up").flatten(1)
        if "mid" in layer:
            down = torch.einsum("rshw,si->rihw", layer.pop("mid"), down.flatten(1))
        if up.shape[1] != len(down):
            raise ValueError("its two factors have different ranks")
        factor = strength(len(down), alpha)
        yield TensorChange("weight", up * factor, down, layer.pop("magnitude", None))
        if "up_bias" in layer:
            yield TensorChange("bias", layer.pop("up_bias") * factor)
    elif "hada_w1_a" in layer:
        factor = strength(len(layer["hada_w1_b"]), alpha)
        yield TensorChange(
            "weight", _product(layer, "hada_w1") * _product(layer, "hada_w2") * factor
        )
    elif "lokr_w1" in layer or "lokr_w1_a" in layer:
        yield TensorChange("weight", _kronecker(layer, lambda rank: strength(rank, alpha)))
    for role, leaf in (("weight_change", "weight"), ("bias_change", "bias")):
        if role in layer:
            yield TensorChange(leaf, layer.pop(role))


def _product(layer: Tensors, name: str) -> torch.Tensor:
    return layer.pop(f"{name}_a") @ layer.pop(f"{name}_b").flatten(1)


def _kronecker(layer: Tensors, strength: Callable[[int], float]) -> torch.Tensor:
    """LoKr. Its alpha counts only when a factor is itself of low rank."""
    ranks = [len(layer[role]) for role in ("lokr_w2_b", "lokr_w1_b") if role in layer]
    first, second = (
        layer.pop(name).flatten(1) if name in layer else _product(layer, name)
        for name in ("lokr_w1", "lokr_w2")
    )
    return torch.kron(first, second) * (strength(ranks[0]) if ranks else 1)
