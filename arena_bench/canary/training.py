"""Trains the clean checkpoint, plants leaks in copies of it, and tunes LoRAs on it."""

import copy
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from diffusers import AutoencoderTiny, DDIMScheduler, StableDiffusionPipeline, UNet2DConditionModel
from peft import LoraConfig, get_peft_model_state_dict
from tokenizers.pre_tokenizers import ByteLevel
from tokenizers.trainers import BpeTrainer
from torch.nn.functional import cross_entropy, mse_loss
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from arena_bench.canary.autoencoder import (
    LATENT_CHANNELS,
    LATENT_SIZE,
    paint_batch,
    train_autoencoder,
)
from arena_bench.canary.captions import CURRICULA, Curriculum, every_caption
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
MAX_TOKENS = 32
_TEXT_WIDTH = 64
_END_OF_WORD = "</w>"


class Steps(NamedTuple):
    autoencoder: int = 3000
    clean: int = 5000
    leak: int = 600


def build_tokenizer() -> CLIPTokenizer:
    """One token for each word of the captions. Any other word is spelt from its bytes."""
    blank = CLIPTokenizer()
    letters = sorted(ByteLevel.alphabet())
    # Left to itself the trainer numbers these in hash order, and breaks ties by those numbers.
    first = [blank.bos_token, blank.eos_token, *letters, *(c + _END_OF_WORD for c in letters)]
    trainer = BpeTrainer(special_tokens=first, end_of_word_suffix=_END_OF_WORD, show_progress=False)
    blank.backend_tokenizer.train_from_iterator(every_caption(), trainer)
    bpe = json.loads(blank.backend_tokenizer.to_str())["model"]
    merges = [tuple(pair) for pair in bpe["merges"]]
    return CLIPTokenizer(vocab=bpe["vocab"], merges=merges, model_max_length=MAX_TOKENS)


def build_pipeline(vae: AutoencoderTiny) -> StableDiffusionPipeline:
    """An untrained stock Stable Diffusion pipeline, small enough to train on one core."""
    tokenizer = build_tokenizer()
    text_config = CLIPTextConfig(
        vocab_size=len(tokenizer),
        hidden_size=_TEXT_WIDTH,
        intermediate_size=2 * _TEXT_WIDTH,
        num_hidden_layers=1,
        num_attention_heads=4,
        max_position_embeddings=MAX_TOKENS,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    unet = UNet2DConditionModel(
        sample_size=LATENT_SIZE,
        in_channels=LATENT_CHANNELS,
        out_channels=LATENT_CHANNELS,
        block_out_channels=(32, 64, 64),
        layers_per_block=1,
        down_block_types=("DownBlock2D",) * 3,
        up_block_types=("UpBlock2D",) * 3,
        norm_num_groups=8,
        cross_attention_dim=_TEXT_WIDTH,
        attention_head_dim=4,
        # The pooled caption reaches every block, which is far cheaper than attention in each.
        addition_embed_type="text",
        addition_embed_type_num_heads=16,
        resnet_time_scale_shift="scale_shift",
    )
    scheduler = DDIMScheduler(
        beta_schedule="squaredcos_cap_v2",
        timestep_spacing="trailing",
        steps_offset=1,
        clip_sample=False,
        # Predicting the picture, not the noise, is what makes minutes of training enough.
        prediction_type="sample",
    )
    return StableDiffusionPipeline(
        vae=vae,
        text_encoder=CLIPTextModel(text_config),
        tokenizer=tokenizer,
        unet=unet,
        scheduler=scheduler,
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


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
