"""Full-size twins of the paper's three models, with random weights and no need for a network.

They cost what the real models cost to run. Their images mean nothing.
"""

import diffusers
import torch
import transformers

from arena_bench.generators.base import Identity
from arena_bench.generators.diffusion.families import family_of, generation_of
from arena_bench.generators.diffusion.generator import DiffusionGenerator
from arena_bench.generators.diffusion.in_memory import traits_of
from arena_bench.generators.diffusion.traits import with_defaults
from tests.support.tiny_pipelines import SANA_FLOW, SD_BETAS, clip_tokenizer, gemma_tokenizer

TWINS = ("sd15", "sdxl", "sana")
DTYPES = {"sd15": torch.float16, "sdxl": torch.float16, "sana": torch.bfloat16}


class TwinGenerator(DiffusionGenerator):
    def __init__(self, pipeline, settings):
        self.pipeline, family = pipeline, family_of(type(pipeline).__name__)
        settings = with_defaults(traits_of(pipeline), settings)
        super().__init__(Identity("twin", {}, generation_of(settings)), family, settings, [])

    def spare_tokens(self, prompts):
        return None

    def _pipeline_class(self):
        return type(self.pipeline)

    def _load_tokenizers(self):
        return []

    def _load_pipeline(self):
        return self.pipeline


def build_twin(name, device):
    """In the dtype that the real model would get there. A prompt past 77 tokens is cut."""
    device = torch.device(device)
    dtype = torch.float32 if device.type == "cpu" else DTYPES[name]
    with torch.device("meta"):
        parts = _PARTS[name]()
    for part in parts.values():
        # diffusers' own `to` warns of every cast.
        torch.nn.Module.to(part.eval().requires_grad_(False), dtype)
    if device.type != "meta":
        noise = torch.Generator(device).manual_seed(0)
        for part in parts.values():
            randomise(part, device, noise)
    pipeline = _PIPELINES[name](parts)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def randomise(model, device, noise):
    """Fills a model that was built on the meta device, so that activations stay near 1."""
    model.to_empty(device=device)
    for name, weight in model.named_parameters():
        if weight.ndim > 1:
            weight.data.normal_(std=0.6 * weight[0].numel() ** -0.5, generator=noise)
        else:
            weight.data.fill_(0 if name.endswith("bias") else 1)
    if isinstance(model, transformers.PreTrainedModel):
        # Buffers, such as position ids and rotary frequencies, are computed and not random.
        for layer in model.modules():
            if next(layer.buffers(recurse=False), None) is not None:
                with torch.no_grad():
                    model._init_weights(layer)


def _vae(**options):
    return diffusers.AutoencoderKL(
        block_out_channels=(128, 256, 512, 512),
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        layers_per_block=2,
        **options,
    )


def _clip_config(width, layers, activation):
    tokenizer = clip_tokenizer(77)
    return transformers.CLIPTextConfig(
        hidden_size=width,
        intermediate_size=4 * width,
        projection_dim=width,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        hidden_act=activation,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )


def _sd15_parts():
    return {
        "unet": diffusers.UNet2DConditionModel(sample_size=64, cross_attention_dim=768),
        "vae": _vae(sample_size=512),
        "text_encoder": transformers.CLIPTextModel(_clip_config(768, 12, "quick_gelu")),
    }


def _sdxl_parts():
    unet = diffusers.UNet2DConditionModel(
        sample_size=128,
        block_out_channels=(320, 640, 1280),
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
        attention_head_dim=(5, 10, 20),
        transformer_layers_per_block=(1, 2, 10),
        cross_attention_dim=2048,
        use_linear_projection=True,
        addition_embed_type="text_time",
        addition_time_embed_dim=256,
        projection_class_embeddings_input_dim=2816,
    )
    return {
        "unet": unet,
        "vae": _vae(sample_size=1024, scaling_factor=0.13025, force_upcast=True),
        "text_encoder": transformers.CLIPTextModel(_clip_config(768, 12, "quick_gelu")),
        "text_encoder_2": transformers.CLIPTextModelWithProjection(_clip_config(1280, 32, "gelu")),
    }


def _sana_parts():
    blocks = ("ResBlock",) * 3 + ("EfficientViTBlock",) * 3
    vae = diffusers.AutoencoderDC(
        encoder_block_types=blocks,
        decoder_block_types=blocks,
        downsample_block_type="conv",
        upsample_block_type="interpolate",
        scaling_factor=0.41407,
    )
    return {
        "transformer": diffusers.SanaTransformer2DModel(qk_norm="rms_norm_across_heads"),
        "vae": vae,
        "text_encoder": transformers.Gemma2Model(transformers.Gemma2Config()),
    }


def _sd15(parts):
    return diffusers.StableDiffusionPipeline(
        **parts,
        tokenizer=clip_tokenizer(77),
        scheduler=diffusers.PNDMScheduler(skip_prk_steps=True, **SD_BETAS),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def _sdxl(parts):
    return diffusers.StableDiffusionXLPipeline(
        **parts,
        tokenizer=clip_tokenizer(77),
        tokenizer_2=clip_tokenizer(77),
        scheduler=diffusers.EulerDiscreteScheduler(timestep_spacing="leading", **SD_BETAS),
        add_watermarker=False,
    )


def _sana(parts):
    scheduler = diffusers.DPMSolverMultistepScheduler(**SANA_FLOW)
    return diffusers.SanaPipeline(**parts, tokenizer=gemma_tokenizer(), scheduler=scheduler)


_PARTS = dict(zip(TWINS, (_sd15_parts, _sdxl_parts, _sana_parts), strict=True))
_PIPELINES = dict(zip(TWINS, (_sd15, _sdxl, _sana), strict=True))
