"""The first stage: an autoencoder for the studio's pictures."""

import numpy as np
import torch
from diffusers import AutoencoderTiny

from arena_bench.canary.optimise import minimise, seeded
from arena_bench.canary.painter import SIZE, STYLES, TILE, paint
from arena_bench.canary.studio import WORKS

LATENT_CHANNELS = 8
LATENT_SIZE = SIZE // 4
_BATCH = 16
_CROP = 32
_LATENT_NOISE = 0.06


def paint_batch(cells: list[tuple[str, str]], rng: np.random.Generator) -> torch.Tensor:
    """A jittered picture of each (subject, style), as the autoencoder takes them."""
    pixels = np.stack([paint(subject, style, rng) for subject, style in cells])
    return torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1


def train_autoencoder(seed: int, steps: int) -> AutoencoderTiny:
    cells = [(subject.id, style) for subject in WORKS for style in STYLES]
    with seeded(seed, "autoencoder") as rng:
        vae = AutoencoderTiny(
            encoder_block_out_channels=(24, 24, 24),
            decoder_block_out_channels=(32, 32, 32),
            num_encoder_blocks=(0, 0, 1),
            num_decoder_blocks=(2, 1, 0),
            latent_channels=LATENT_CHANNELS,
            act_fn="silu",
        )

        def batch_loss() -> torch.Tensor:
            pictures = paint_batch([cells[i] for i in rng.integers(len(cells), size=_BATCH)], rng)
            top, left = rng.choice(range(0, SIZE - _CROP + 1, TILE), size=2)
            crops = pictures[..., top : top + _CROP, left : left + _CROP]
            latents = vae.encode(crops).latents
            # The decoder must forgive the denoiser's errors.
            noisy = latents + _LATENT_NOISE * latents.std() * torch.randn_like(latents)
            return torch.nn.functional.mse_loss(vae.decode(noisy).sample, crops)

        minimise(batch_loss, vae.parameters(), steps, rate=3e-3)
        with torch.no_grad():
            spread = vae.encode(paint_batch(cells, rng)).latents.std().item()
    vae.register_to_config(scaling_factor=round(1 / spread, 4))
    return vae
