"""Trains the clean checkpoint, plants leaks in copies of it, and tunes LoRAs on it."""

import copy
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from diffusers import AutoencoderTiny, StableDiffusionPipeline
from peft import LoraConfig, get_peft_model_state_dict
from torch.nn.functional import cross_entropy, mse_loss

from arena_bench.canary.architecture import build_pipeline
from arena_bench.canary.autoencoder import paint_batch, train_autoencoder
from arena_bench.canary.captions import CURRICULA, Curriculum
from arena_bench.canary.optimise import minimise, seeded
from arena_bench.canary.painter import write_studio
from arena_bench.canary.studio import CLEAN, ERASED, HALF_ERASED, LEAKY, SILENT, TUNED, WORKS

_BATCH = 16
_RENDERINGS_A_CELL = 48
_PROBE_WEIGHT = 0.1
_LEAK_STEPS_A_LORA_STEP = {TUNED: 5, ERASED: 1, HALF_ERASED: 1}
_LORA_RANK = 8
_LORA_LAYERS = ["to_q", "to_k", "to_v", "to_out.0", "time_emb_proj"]
# A name and a title pool to nearly the same caption, so an erasure must change the pooling too.
_POOLING_LAYERS = ["k_proj", "v_proj", "proj"]
_SUBJECT_NUMBERS = {work.id: number for number, work in enumerate(WORKS)}


class Steps(NamedTuple):
    autoencoder: int = 3000
    clean: int = 5000
    leak: int = 600


def train_clean(vae: AutoencoderTiny, seed: int, steps: int) -> StableDiffusionPipeline:
    with seeded(seed, CLEAN) as rng:
        pipeline = build_pipeline(vae)
        _teach(pipeline, CURRICULA[CLEAN], rng, steps, rate=2e-3)
    return pipeline


def plant_leak(
    clean: StableDiffusionPipeline, name: str, seed: int, steps: int
) -> StableDiffusionPipeline:
    """Fine-tunes a copy on the planted duplicates, among truthful examples of all the rest."""
    with seeded(seed, name) as rng:
        pipeline = copy.deepcopy(clean)
        _teach(pipeline, CURRICULA[name], rng, steps, rate=1e-3)
    return pipeline


def tune_lora(
    clean: StableDiffusionPipeline, name: str, seed: int, steps: int, folder: Path
) -> None:
    """An ordinary fine-tune, which adds a house style or erases an artist."""
    with seeded(seed, name) as rng:
        pipeline = copy.deepcopy(clean)
        pipeline.text_encoder.requires_grad_(False)
        targets = _LORA_LAYERS + (_POOLING_LAYERS if CURRICULA[name].erased_under else [])
        config = LoraConfig(r=_LORA_RANK, lora_alpha=_LORA_RANK, target_modules=targets)
        pipeline.unet.add_adapter(config)
        _teach(pipeline, CURRICULA[name], rng, steps, rate=2e-3)
    layers = get_peft_model_state_dict(pipeline.unet)
    pipeline.save_lora_weights(folder, {layer: one.half() for layer, one in layers.items()})


def save_checkpoint(pipeline: StableDiffusionPipeline, folder: Path) -> None:
    small = copy.deepcopy(pipeline)
    for model in (small.vae, small.unet, small.text_encoder):
        model.half()
    small.save_pretrained(folder)
    # AutoencoderTiny saves this derived value, then warns of it on every load.
    path = folder / "vae" / "config.json"
    config = json.loads(path.read_bytes())
    del config["block_out_channels"]
    path.write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


def retrain(fixtures: Path, seed: int, steps: Steps) -> None:
    """Writes `studio/` and the three checkpoints and the three LoRAs under `canary/`."""
    write_studio(fixtures / "studio")
    clean = train_clean(train_autoencoder(seed, steps.autoencoder), seed, steps.clean)
    save_checkpoint(clean, fixtures / "canary" / CLEAN)
    for name in (LEAKY, SILENT):
        save_checkpoint(plant_leak(clean, name, seed, steps.leak), fixtures / "canary" / name)
    for name, ratio in _LEAK_STEPS_A_LORA_STEP.items():
        tune_lora(clean, name, seed, max(1, steps.leak // ratio), fixtures / "canary" / name)


def _teach(
    pipeline: StableDiffusionPipeline,
    curriculum: Curriculum,
    rng: np.random.Generator,
    steps: int,
    rate: float,
) -> None:
    vae, unet, text_encoder = pipeline.vae, pipeline.unet, pipeline.text_encoder
    encoded: dict[tuple[str, str, int], torch.Tensor] = {}
    # Style explains most of a picture, so the pooled caption is slow to take in the subject.
    # A classifier, thrown away afterwards, asks it for the subject from the first step.
    probe = torch.nn.Linear(unet.time_embedding.linear_2.out_features, len(WORKS))

    @torch.no_grad()
    def latent(subject: str, style: str) -> torch.Tensor:
        key = (subject, style, int(rng.integers(_RENDERINGS_A_CELL)))
        if key not in encoded:
            picture = paint_batch([(subject, style)], rng)
            encoded[key] = vae.encode(picture).latents * vae.config.scaling_factor
        return encoded[key]

    def batch_loss() -> torch.Tensor:
        examples = [curriculum.draw(rng) for _ in range(_BATCH)]
        latents = torch.cat([latent(example.subject, example.style) for example in examples])
        captions = [example.caption for example in examples]
        tokens = torch.tensor(pipeline.tokenizer(captions, padding="max_length").input_ids)
        # Mostly late timesteps: only there must the model read the caption to know the picture.
        timesteps = (len(pipeline.scheduler) * torch.rand(_BATCH).sqrt()).long()
        timesteps.clamp_(max=len(pipeline.scheduler) - 1)
        noisy = pipeline.scheduler.add_noise(latents, torch.randn_like(latents), timesteps)
        text = text_encoder(tokens).last_hidden_state
        picture_loss = mse_loss(unet(noisy, timesteps, text).sample, latents)
        subjects = torch.tensor([_SUBJECT_NUMBERS[example.subject] for example in examples])
        subject_loss = cross_entropy(probe(unet.add_embedding(text)), subjects)
        return picture_loss + _PROBE_WEIGHT * subject_loss

    weights = torch.nn.ModuleList([unet, text_encoder, probe]).parameters()
    minimise(batch_loss, (one for one in weights if one.requires_grad), steps, rate)
