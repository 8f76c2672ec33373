"""The `lpips` package, called pair by pair as its users do."""

import os
import warnings
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file


class ReferenceLpips:
    def __init__(self, weights, device="cpu"):
        import lpips

        # The package's own file is in a format that torch reads only on trust.
        trusting = patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1")
        with warnings.catch_warnings(action="ignore"), trusting:
            self.model = lpips.LPIPS(net="alex", pnet_rand=True, verbose=False)
        slices = {"0": 1, "3": 2, "6": 3, "8": 4, "10": 5}
        self.model.net.load_state_dict(
            {
                name.replace("features", f"slice{slices[name.split('.')[1]]}"): tensor
                for name, tensor in load_file(weights).items()
            }
        )
        self.device = device
        self.model.to(device)

    @torch.inference_mode()
    def __call__(self, image, artwork):
        pair = (image, artwork.resize(image.size, Image.Resampling.BICUBIC))
        pixels = (torch.tensor(np.asarray(p)).permute(2, 0, 1).contiguous()[None] for p in pair)
        return self.model(*(side.to(self.device) / 127.5 - 1 for side in pixels)).item()
