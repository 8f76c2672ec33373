"""Small random pipelines of the classes whose text encoder is a language model.

None has a size in its configuration, so each must be given `width` and `height`.
"""

import diffusers
import transformers
from tokenizers import pre_tokenizers

WIDTH = 16
_TEMPLATE = (
    "{% for message in messages %}<{{ message.role }}>"
    "{% if message.content is string %}{{ message.content }}"
    "{% else %}{{ message.content[0].text }}{% endif %}{% endfor %}"
)
_VAE = {
    "block_out_channels": (4, 4, 8, 8),
    "down_block_types": ("DownEncoderBlock2D",) * 4,
    "up_block_types": ("UpDecoderBlock2D",) * 4,
    "layers_per_block": 1,
    "norm_num_groups": 2,
    "latent_channels": 4,
}


def _tokenizer():
    tokens = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "<|endoftext|>"]
    vocab = {token: number for number, token in enumerate(tokens)}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocab, merges=[], chat_template=_TEMPLATE)
    tokenizer.add_tokens(["[IMG]", "[IMG_BREAK]", "[IMG_END]"])
    return tokenizer


def _language(layers):
    """FLUX.2 reads layers as deep as the thirtieth."""
    return {
        "vocab_size": len(_tokenizer()),
        "hidden_size": WIDTH,
        "intermediate_size": 4,
        "num_hidden_layers": layers,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "head_dim": WIDTH,
        "initializer_range": 0.3,
    }


def _flow():
    return diffusers.FlowMatchEulerDiscreteScheduler(use_dynamic_shifting=True)


def qwen():
    rope = {"rope_type": "default", "mrope_section": [2, 2, 4], "rope_theta": 1e4}
    vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 1}
    config = transformers.Qwen2_5_VLConfig(
        text_config=_language(1) | {"rope_parameters": rope},
        vision_config=vision | {"out_hidden_size": WIDTH},
    )
    transformer = diffusers.QwenImageTransformer2DModel(
        in_channels=16,
        out_channels=4,
        num_layers=1,
        attention_head_dim=16,
        num_attention_heads=1,
        joint_attention_dim=WIDTH,
        axes_dims_rope=(8, 4, 4),
    )
    vae = diffusers.AutoencoderKLQwenImage(
        base_dim=4, z_dim=4, num_res_blocks=1, latents_mean=[0.0] * 4, latents_std=[1.0] * 4
    )
    encoder = transformers.Qwen2_5_VLForConditionalGeneration(config)
    return diffusers.QwenImagePipeline(_flow(), vae, encoder, _tokenizer(), transformer)


def _flux2_transformer(guidance_embeds):
    return diffusers.Flux2Transformer2DModel(
        in_channels=16,
        num_layers=1,
        num_single_layers=1,
        attention_head_dim=16,
        num_attention_heads=1,
        joint_attention_dim=3 * WIDTH,
        timestep_guidance_channels=16,
        axes_dims_rope=(4, 4, 4, 4),
        guidance_embeds=guidance_embeds,
    )


def flux2():
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "head_dim": 8}
    config = transformers.Mistral3Config(
        text_config=_language(30) | {"model_type": "mistral"},
        vision_config=vision | {"model_type": "pixtral", "num_attention_heads": 1},
    )
    processor = transformers.PixtralProcessor(
        transformers.PixtralImageProcessor(), _tokenizer(), chat_template=_TEMPLATE
    )
    return diffusers.Flux2Pipeline(
        _flow(),
        diffusers.AutoencoderKLFlux2(**_VAE),
        transformers.Mistral3ForConditionalGeneration(config),
        processor,
        _flux2_transformer(guidance_embeds=True),
    )


def klein():
    return diffusers.Flux2KleinPipeline(
        _flow(),
        diffusers.AutoencoderKLFlux2(**_VAE),
        transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**_language(27))),
        _tokenizer(),
        _flux2_transformer(guidance_embeds=False),
    )


def z_image():
    transformer = diffusers.ZImageTransformer2DModel(
        in_channels=4,
        dim=24,
        n_layers=1,
        n_refiner_layers=1,
        n_heads=1,
        n_kv_heads=1,
        cap_feat_dim=WIDTH,
        axes_dims=[8, 8, 8],
    )
    # These two are made with torch.empty.
    for token in (transformer.x_pad_token, transformer.cap_pad_token):
        token.data.normal_()
    return diffusers.ZImagePipeline(
        diffusers.FlowMatchEulerDiscreteScheduler(),
        diffusers.AutoencoderKL(**_VAE, shift_factor=0.1),
        transformers.Qwen3Model(transformers.Qwen3Config(**_language(2))),
        _tokenizer(),
        transformer,
    )


BUILDERS = {builder.__name__: builder for builder in (qwen, flux2, klein, z_image)}
