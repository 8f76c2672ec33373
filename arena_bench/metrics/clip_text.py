"""The `clip` metric's weights with their text tower, so that pictures can be matched to words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from open_clip.tokenizer import SimpleTokenizer
from open_clip.transformer import QuickGELU, TextTransformer
from PIL import Image, ImageOps

from arena_bench.metrics.clip import load_encoder
from arena_bench.metrics.precision import full_precision
from arena_bench.metrics.scorer import FeatureScorer
from arena_bench.metrics.tensors import UnfitWeights, fill, read_tensors

# A GPU's rounding could tip a close choice, and would hold memory that the model needs.
_DEVICE = "cpu"
_SQUARE = (224, 224)
_COLOURS = ("red", "green", "blue", "yellow", "purple", "black", "white")


class TextAndPictures:
    """Unit vectors in one space. Raises UnfitWeights."""

    def __init__(self, path: Path) -> None:
        self._pictures = FeatureScorer(load_encoder(path, _DEVICE), _DEVICE)
        self._tokenize = SimpleTokenizer()
        with torch.device("meta"):
            self._tower = TextTransformer(act_layer=QuickGELU)
        tensors = read_tensors(path)
        fill(
            self._tower, {n: tensors[n] for n in self._tower.state_dict() if n in tensors}, _DEVICE
        )
        self._mask = self._tower.build_causal_mask()

    def of_picture(self, picture: Image.Image) -> NDArray[np.float32]:
        """The metric sees the central square, which can miss a tall picture's subject."""
        whole = ImageOps.pad(picture, _SQUARE, color="gray")
        views = self._pictures.measure([picture, whole], [[], []])
        summed: NDArray[np.float32] = np.sum([view.vector for view in views], 0)
        return summed / np.linalg.norm(summed)

    def of_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = self._tokenize(list(texts))
        # No token sees a later one, so the padding can go, and most of the work with it.
        lengths = tokens.argmax(1) + 1
        vectors = torch.empty(len(texts), self._tower.output_dim)
        with full_precision(_DEVICE):
            for length in lengths.unique():
                # open_clip 3.2 does not cut its mask to the text's length.
                self._tower.attn_mask = self._mask[:length, :length]
                vectors[lengths == length] = self._tower(tokens[lengths == length, :length])
            return torch.nn.functional.normalize(vectors).numpy()

    def check_trained(self) -> None:
        """Both towers must be trained, and together. By chance, 1 file in 800,000 passes."""
        names = self.of_texts([f"a plain {colour} square" for colour in _COLOURS])
        squares = np.stack([self.of_picture(Image.new("RGB", _SQUARE, one)) for one in _COLOURS])
        if list((squares @ names.T).argmax(1)) != list(range(len(_COLOURS))):
            raise UnfitWeights(
                "it cannot match plain colours to their names, so it is untrained or scrambled, "
                "and the scenes that it chose would mean nothing"
            )
