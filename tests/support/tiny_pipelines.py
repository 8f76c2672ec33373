"""Small random pipelines of the real diffusers classes, which render 64 px images.

FLUX alone has no size in its configuration, and must be given `width` and `height`.
"""

import re
from functools import cache
from itertools import product
from string import ascii_lowercase

import diffusers
import torch
import transformers
from tokenizers import pre_tokenizers

from arena_bench.files import bundled
from tests.support import chat_pipelines

SIDE = 64
WIDTH = 16
FAMILIES = ("sd", "sdxl", "sana", "flux", "sd3", "pixart")
SD_BETAS = {
    "beta_schedule": "scaled_linear",
    "beta_start": 0.00085,
    "beta_end": 0.012,
    "steps_offset": 1,
}
SANA_FLOW = {"flow_shift": 3.0, "use_flow_sigmas": True, "prediction_type": "flow_prediction"}
# A word takes about one token for two letters, so 77 would be far tighter than in the real CLIP.
CLIP_TOKENS = 256


def build_pipeline(family, seed=0):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        pipeline = _BUILDERS[family]()
    for part in pipeline.components.values():
        if isinstance(part, torch.nn.Module):
            part.eval()
    # As initialised, a UNet all but ignores its prompt, and a wrong embedding would go unseen.
    for name, weight in getattr(pipeline, "unet", torch.nn.Module()).named_parameters():
        if "attn2.to_v" in name or "attn2.to_k" in name:
            weight.data *= 6
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def save_pipeline(family, folder, seed=0):
    build_pipeline(family, seed).save_pretrained(folder)
    return folder


def plain_image(pipeline, prompt, seed, **arguments):
    """What a user's own call gives. The binning tables have no entry as small as these models."""
    if isinstance(pipeline, diffusers.SanaPipeline | diffusers.PixArtAlphaPipeline):
        arguments = {"use_resolution_binning": False, "height": SIDE, "width": SIDE} | arguments
    pipeline.set_progress_bar_config(disable=True)
    generator = torch.Generator().manual_seed(seed)
    return pipeline(prompt=prompt, generator=generator, **arguments).images[0]


@cache
def _letter_pairs():
    return list(product(ascii_lowercase, repeat=2))


def _numbered(tokens):
    return {token: number for number, token in enumerate(tokens)}


def clip_tokenizer(limit=CLIP_TOKENS):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    merges = [*((a, f"{b}</w>") for a, b in _letter_pairs()), *_letter_pairs()]
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), *(a + b for a, b in merges)]
    vocab = _numbered([*tokens, "<|startoftext|>", "<|endoftext|>"])
    return transformers.CLIPTokenizer(vocab=vocab, merges=merges, model_max_length=limit)


def gemma_tokenizer():
    merges = [*(("▁", letter) for letter in ascii_lowercase), *_letter_pairs()]
    special = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]
    fallback = [f"<0x{byte:02X}>" for byte in range(256)]
    vocab = _numbered([*special, *fallback, "▁", *ascii_lowercase, *(a + b for a, b in merges)])
    return transformers.GemmaTokenizer(vocab=vocab, merges=merges, add_bos_token=True)


def _t5_tokenizer():
    """It knows the bundled collections' words, since PixArt stops at 120 tokens."""
    files = (*bundled("fixtures").glob("*/motifs.json"), *bundled("fixtures").glob("*/*.csv"))
    text = " ".join(file.read_text(encoding="utf-8") for file in files)
    words = sorted({f"▁{word}" for word in re.findall(r"[^\W\d]+", text + text.lower())})
    pieces = ["<pad>", "</s>", "<unk>", "▁", *map(chr, range(33, 127)), *words]
    vocab = [(piece, -1.0) for piece in pieces]
    return transformers.T5Tokenizer(vocab=vocab, extra_ids=0, model_max_length=512)


def _clip(projected=False, width=WIDTH):
    tokenizer = clip_tokenizer()
    config = transformers.CLIPTextConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        intermediate_size=width,
        projection_dim=width,
        num_hidden_layers=2,
        num_attention_heads=1,
        max_position_embeddings=CLIP_TOKENS,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    model = transformers.CLIPTextModelWithProjection if projected else transformers.CLIPTextModel
    return model(config), tokenizer


def _t5(width=WIDTH):
    tokenizer = _t5_tokenizer()
    config = transformers.T5Config(
        vocab_size=len(tokenizer), d_model=width, d_kv=8, d_ff=WIDTH, num_layers=1, num_heads=1
    )
    return transformers.T5EncoderModel(config), tokenizer


def _vae(**options):
    return diffusers.AutoencoderKL(
        block_out_channels=(4, 4, 8, 8),
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        norm_num_groups=2,
        sample_size=SIDE,
        **options,
    )


def _unet(**options):
    return diffusers.UNet2DConditionModel(
        sample_size=SIDE // 8,
        block_out_channels=(8, 16),
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        attention_head_dim=2,
        norm_num_groups=2,
        **options,
    )


def _sd():
    return diffusers.StableDiffusionPipeline(
        _vae(),
        *_clip(),
        _unet(cross_attention_dim=WIDTH),
        diffusers.PNDMScheduler(skip_prk_steps=True, **SD_BETAS),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def _sdxl():
    # The single-file loader tells the two text encoders apart by their widths.
    (first, tokenizer), (second, tokenizer_2) = _clip(), _clip(projected=True, width=24)
    unet = _unet(
        cross_attention_dim=WIDTH + 24,
        use_linear_projection=True,
        addition_embed_type="text_time",
        addition_time_embed_dim=4,
        projection_class_embeddings_input_dim=24 + 6 * 4,
    )
    scheduler = diffusers.EulerDiscreteScheduler(timestep_spacing="leading", **SD_BETAS)
    return diffusers.StableDiffusionXLPipeline(
        _vae(), first, second, tokenizer, tokenizer_2, unet, scheduler, add_watermarker=False
    )


def _sana():
    tokenizer = gemma_tokenizer()
    gemma = transformers.Gemma2Config(
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=1,
        num_key_value_heads=1,
        head_dim=8,
    )
    stages = {
        "block_types": "ResBlock",
        "block_out_channels": (8,) * 4,
        "layers_per_block": (1,) * 4,
        "qkv_multiscales": ((),) * 4,
    }
    vae = diffusers.AutoencoderDC(
        latent_channels=4,
        upsample_block_type="interpolate",
        downsample_block_type="conv",
        **{f"{half}_{key}": stages[key] for half in ("encoder", "decoder") for key in stages},
    )
    transformer = diffusers.SanaTransformer2DModel(
        in_channels=4,
        out_channels=4,
        num_layers=2,
        num_attention_heads=2,
        attention_head_dim=8,
        num_cross_attention_heads=2,
        cross_attention_head_dim=8,
        cross_attention_dim=WIDTH,
        caption_channels=WIDTH,
        sample_size=SIDE // 8,
        qk_norm="rms_norm_across_heads",
    )
    scheduler = diffusers.DPMSolverMultistepScheduler(**SANA_FLOW)
    return diffusers.SanaPipeline(
        tokenizer, transformers.Gemma2Model(gemma), vae, transformer, scheduler
    )


def _sprint():
    sana = _sana()
    transformer = sana.transformer.from_config(sana.transformer.config, guidance_embeds=True)
    return diffusers.SanaSprintPipeline(
        sana.tokenizer, sana.text_encoder, sana.vae, transformer, diffusers.SCMScheduler()
    )


def _flux():
    transformer = diffusers.FluxTransformer2DModel(
        in_channels=16,
        num_layers=1,
        num_single_layers=1,
        attention_head_dim=16,
        num_attention_heads=1,
        joint_attention_dim=WIDTH,
        pooled_projection_dim=WIDTH,
        guidance_embeds=True,
        axes_dims_rope=(4, 4, 8),
    )
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler(use_dynamic_shifting=True)
    return diffusers.FluxPipeline(scheduler, _vae(shift_factor=0.1), *_clip(), *_t5(), transformer)


def _sd3():
    transformer = diffusers.SD3Transformer2DModel(
        sample_size=SIDE // 8,
        in_channels=4,
        out_channels=4,
        num_layers=2,
        attention_head_dim=8,
        num_attention_heads=2,
        joint_attention_dim=2 * WIDTH,
        caption_projection_dim=WIDTH,
        pooled_projection_dim=2 * WIDTH,
        pos_embed_max_size=16,
    )
    return diffusers.StableDiffusion3Pipeline(
        transformer,
        diffusers.FlowMatchEulerDiscreteScheduler(),
        _vae(shift_factor=0.1),
        *_clip(projected=True),
        *_clip(projected=True),
        *_t5(2 * WIDTH),
    )


def _pixart():
    encoder, tokenizer = _t5()
    transformer = diffusers.PixArtTransformer2DModel(
        sample_size=SIDE // 8,
        num_layers=1,
        attention_head_dim=8,
        num_attention_heads=2,
        cross_attention_dim=WIDTH,
        caption_channels=WIDTH,
    )
    return diffusers.PixArtAlphaPipeline(
        tokenizer, encoder, _vae(), transformer, diffusers.DPMSolverMultistepScheduler()
    )


_BUILDERS = dict(zip(FAMILIES, (_sd, _sdxl, _sana, _flux, _sd3, _pixart), strict=True))
_BUILDERS |= {"sprint": _sprint, **chat_pipelines.BUILDERS}
