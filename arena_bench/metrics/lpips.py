"""`lpips`: LPIPS v0.1 with AlexNet (Zhang et al., 2018). Lower is closer.

LPIPS is a weighted sum of squared differences, and its weights are not negative. With their
square roots folded into the features it is a plain squared distance, so each picture is encoded
once and a matrix product scores all pairs.
"""

import importlib.metadata
import math
from pathlib import Path

import torch
from PIL import Image
from torchvision.models import alexnet

from arena_bench.errors import InputError
from arena_bench.limits import MAX_GENERATED_SIDE
from arena_bench.metrics.encoder import PixelEncoder, Size
from arena_bench.metrics.tensors import fill, read_tensors

_SMALLEST_SIDE = 31
_EPSILON = 1e-10


class LpipsEncoder(PixelEncoder):
    # The lpips package's shift and scale of [-1, 1] come to ImageNet's normalisation.
    is_distance = True

    def __init__(self, path: Path, device: str) -> None:
        with torch.device("meta"):
            self._layers = alexnet().features[:-1]
        fill(self._layers, read_tensors(path, "features."), device)
        self._layers.to(memory_format=torch.channels_last)
        packaged = importlib.metadata.distribution("lpips").locate_file("lpips/weights/v0.1")
        linear = read_tensors(Path(str(packaged), "alex.pth"))
        self._roots = [linear[name].flatten().sqrt().to(device) for name in sorted(linear)]

    def frame(self, generated: Size) -> Size:
        if min(generated) < _SMALLEST_SIDE or max(generated) > MAX_GENERATED_SIDE:
            raise InputError(
                f"An image of {generated[0]}×{generated[1]} px cannot be scored by lpips, which "
                f"needs sides of {_SMALLEST_SIDE} to {MAX_GENERATED_SIDE} px. Use another size "
                "or another metric."
            )
        return generated

    def fit(self, picture: Image.Image, frame: Size) -> Image.Image:
        return picture.resize(frame, Image.Resampling.BICUBIC)

    def encode(self, pixels: torch.Tensor) -> torch.Tensor:
        maps = []
        for layer in self._layers:
            pixels = layer(pixels)
            if isinstance(layer, torch.nn.ReLU):
                maps.append(pixels.permute(0, 2, 3, 1).flatten(1, 2))
        lengths = [math.prod(found.shape[1:]) for found in maps]
        features = pixels.new_empty(len(pixels), sum(lengths))
        for found, root, part in zip(maps, self._roots, features.split(lengths, 1), strict=True):
            norms = torch.linalg.vector_norm(found, dim=2, keepdim=True).add_(_EPSILON)
            positions = found.shape[1]
            torch.div(found, norms, out=part.view(found.shape)).mul_(root / math.sqrt(positions))
        return features


load_encoder = LpipsEncoder
