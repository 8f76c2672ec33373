"""What one metric must define for `FeatureScorer` to do the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from arena_bench.metrics.onednn import onednn_linear_layers
from arena_bench.metrics.precision import full_precision

Size = tuple[int, int]

_ANY_SIZE = (0, 0)
_LONGEST_ASPECT = 100


class Normalisation(NamedTuple):
    """Of RGB values in [0, 1]."""

    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]


IMAGENET = Normalisation((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class Encoder(ABC):
    # The score is the features' squared distance, not their dot product.
    is_distance = False

    def frame(self, generated: Size) -> Size:
        """The scale at which an image of this size, and its originals, are compared."""
        return _ANY_SIZE

    def fit(self, picture: Image.Image, frame: Size) -> Image.Image:
        """The picture as the network sees it."""
        return picture

    @abstractmethod
    def features(self, pictures: Sequence[Image.Image], device: str) -> torch.Tensor:
        """Fitted pictures of one size to (N, D), where D depends on the frame alone."""


class PixelEncoder(Encoder):
    """A network of ours, which runs in true float32."""

    normalisation: Normalisation = IMAGENET

    def features(self, pictures: Sequence[Image.Image], device: str) -> torch.Tensor:
        mean, deviation = 255 * torch.tensor(self.normalisation, dtype=torch.float32, device=device)
        pixels = torch.from_numpy(np.stack([np.asarray(picture) for picture in pictures]))
        with onednn_linear_layers(device), full_precision(device):
            scaled = pixels.to(device).float().sub_(mean).div_(deviation)
            return self.encode(scaled.permute(0, 3, 1, 2))

    @abstractmethod
    def encode(self, pixels: torch.Tensor) -> torch.Tensor:
        """Takes normalised (N, 3, H, W)."""


class EmbeddingEncoder(PixelEncoder):
    """The cosine of a network's embeddings of each picture's central square."""

    def __init__(
        self,
        network: Callable[[torch.Tensor], torch.Tensor],
        normalisation: Normalisation,
        short_side: int,
        crop: int,
    ) -> None:
        self.normalisation = normalisation
        self._network = network
        self._short_side = short_side
        self._crop = crop, crop

    def fit(self, picture: Image.Image, frame: Size) -> Image.Image:
        shortest = min(picture.size)
        # Enlarging the whole of a thin strip could take gigabytes, for a square of it.
        width, height = (min(side, _LONGEST_ASPECT * shortest) for side in picture.size)
        picture = self._centre(picture, (width, height))
        size = (self._short_side * width // shortest, self._short_side * height // shortest)
        return self._centre(picture.resize(size, Image.Resampling.BICUBIC), self._crop)

    def encode(self, pixels: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self._network(pixels))

    def crop_offset(self, spare: int) -> int:
        """Libraries disagree on which side gets an odd pixel. This is transformers' choice."""
        return spare // 2

    def _centre(self, picture: Image.Image, size: Size) -> Image.Image:
        if picture.size == size:
            return picture
        left = self.crop_offset(picture.width - size[0])
        top = self.crop_offset(picture.height - size[1])
        return picture.crop((left, top, left + size[0], top + size[1]))
