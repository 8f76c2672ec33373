"""`dino`: the cosine of DINOv2-small's CLS token (Oquab et al., 2023).

The forward pass is spelled out because that is much faster on a CPU: the positions are resized
once, and the last block computes the CLS token alone.
"""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch.nn import functional

from arena_bench.metrics.encoder import IMAGENET, EmbeddingEncoder, Encoder
from arena_bench.metrics.tensors import check_shapes, read_tensors

_WIDTH, _HEADS, _BLOCKS, _PATCH = 384, 6, 12, 14
_TRAINED_GRID = 37
_SHORT_SIDE, _CROP = 256, 224
_PATCHES = "embeddings.patch_embeddings.projection"
_ATTENTION = "attention.attention"


def _shapes() -> dict[str, tuple[int, ...]]:
    """The published file's tensors."""
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings.cls_token": (1, 1, _WIDTH),
        "embeddings.mask_token": (1, _WIDTH),
        "embeddings.position_embeddings": (1, 1 + _TRAINED_GRID**2, _WIDTH),
    }
    with_bias = {_PATCHES: (_WIDTH, 3, _PATCH, _PATCH), "layernorm": (_WIDTH,)}
    for block in (f"encoder.layer.{number}" for number in range(_BLOCKS)):
        for side in "12":
            shapes[f"{block}.layer_scale{side}.lambda1"] = (_WIDTH,)
            with_bias[f"{block}.norm{side}"] = (_WIDTH,)
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            with_bias[f"{block}.attention.{name}"] = (_WIDTH, _WIDTH)
        with_bias[f"{block}.mlp.fc1"] = (4 * _WIDTH, _WIDTH)
        with_bias[f"{block}.mlp.fc2"] = (_WIDTH, 4 * _WIDTH)
    for name, shape in with_bias.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes


class _Dinov2:
    def __init__(self, tensors: Mapping[str, torch.Tensor], device: str) -> None:
        check_shapes(tensors, _shapes())
        own = {name: tensor.to(torch.float32, copy=True) for name, tensor in tensors.items()}
        own["positions"] = _resize_positions(own.pop("embeddings.position_embeddings"))
        self._tensors = {name: tensor.to(device) for name, tensor in own.items()}

    def __call__(self, pixels: torch.Tensor) -> torch.Tensor:
        patches = functional.conv2d(pixels, *self._weight_and_bias(_PATCHES), (_PATCH, _PATCH))
        first = self._tensors["embeddings.cls_token"].expand(len(pixels), -1, -1)
        tokens = torch.cat([first, patches.flatten(2).mT], 1) + self._tensors["positions"]
        for number in range(_BLOCKS):
            kept = 1 if number == _BLOCKS - 1 else tokens.shape[1]
            tokens = self._block(f"encoder.layer.{number}", tokens, kept)
        return self._norm("layernorm", tokens[:, 0])

    def _block(self, block: str, tokens: torch.Tensor, kept: int) -> torch.Tensor:
        """The block's output for the first `kept` tokens."""
        normed = self._norm(f"{block}.norm1", tokens)
        query, key, value = (
            self._linear(f"{block}.{_ATTENTION}.{role}", source)
            .unflatten(2, (_HEADS, -1))
            .transpose(1, 2)
            for role, source in (("query", normed[:, :kept]), ("key", normed), ("value", normed))
        )
        mixed = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2)
        update = self._linear(f"{block}.attention.output.dense", mixed.flatten(2))
        tokens = tokens[:, :kept].addcmul(update, self._tensors[f"{block}.layer_scale1.lambda1"])
        hidden = self._linear(f"{block}.mlp.fc1", self._norm(f"{block}.norm2", tokens))
        update = self._linear(f"{block}.mlp.fc2", functional.gelu(hidden))
        return tokens.addcmul(update, self._tensors[f"{block}.layer_scale2.lambda1"])

    def _linear(self, name: str, tokens: torch.Tensor) -> torch.Tensor:
        return functional.linear(tokens, *self._weight_and_bias(name))

    def _norm(self, name: str, tokens: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(tokens, (_WIDTH,), *self._weight_and_bias(name), eps=1e-6)

    def _weight_and_bias(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]


def _resize_positions(positions: torch.Tensor) -> torch.Tensor:
    grid = positions[:, 1:].mT.unflatten(2, (_TRAINED_GRID, _TRAINED_GRID))
    resized = functional.interpolate(grid, _CROP // _PATCH, mode="bicubic")
    return torch.cat([positions[:, :1], resized.flatten(2).mT], 1)


def load_encoder(path: Path, device: str) -> Encoder:
    return EmbeddingEncoder(_Dinov2(read_tensors(path), device), IMAGENET, _SHORT_SIDE, _CROP)
