"""`gram`: the cosine of Gram matrices (Gatys et al., 2016) of ResNet-18's first two stages.

Plain Gram matrices of ReLU outputs all point nearly the same way, which would put many margins
under delta. So each channel is centred, and the diagonal is left out. Later stages see subjects.
"""

import math
from pathlib import Path

import torch
from PIL import Image
from torch.nn.functional import normalize
from torchvision.models import resnet18

from arena_bench.metrics.encoder import PixelEncoder, Size
from arena_bench.metrics.tensors import fill, read_tensors

_LARGEST_SIDE = 384
_SMALLEST_SIDE = 32


class GramEncoder(PixelEncoder):
    def __init__(self, path: Path, device: str) -> None:
        with torch.device("meta"):
            network = resnet18()
        fill(network, read_tensors(path), device)
        self._stages = torch.nn.ModuleList(
            [
                torch.nn.Sequential(network.conv1, network.bn1, network.relu),
                torch.nn.Sequential(network.maxpool, network.layer1),
            ]
        )
        channels = network.conv1.out_channels
        self._above_diagonal = tuple(torch.triu_indices(channels, channels, 1).to(device))

    def frame(self, generated: Size) -> Size:
        side = min(max(math.isqrt(math.prod(generated)), _SMALLEST_SIDE), _LARGEST_SIDE)
        return side, side

    def fit(self, picture: Image.Image, frame: Size) -> Image.Image:
        """To the frame's area, in its own proportions: strokes keep their shape."""
        scale = math.sqrt(math.prod(frame) / math.prod(picture.size))
        width, height = (max(1, round(side * scale)) for side in picture.size)
        return picture.resize((width, height), Image.Resampling.BICUBIC)

    def encode(self, pixels: torch.Tensor) -> torch.Tensor:
        grams = []
        for stage in self._stages:
            pixels = stage(pixels)
            centred = (pixels - pixels.mean((2, 3), keepdim=True)).flatten(2)
            grams.append(normalize((centred @ centred.mT)[:, *self._above_diagonal]))
        return normalize(torch.cat(grams, 1))


load_encoder = GramEncoder
