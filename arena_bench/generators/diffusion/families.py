"""What differs between the pipeline classes that are known by name."""

from dataclasses import dataclass, field, replace

from arena_bench.settings import Settings

PAPER_SAMPLING = (25, 7.5)
DENOISERS = ("unet", "transformer")

_PLAIN = ("prompt_embeds", "negative_prompt_embeds")
_POOLED = (*_PLAIN, "pooled_prompt_embeds", "negative_pooled_prompt_embeds")
_MASKED = (
    "prompt_embeds",
    "prompt_attention_mask",
    "negative_prompt_embeds",
    "negative_prompt_attention_mask",
)


@dataclass(frozen=True)
class Family:
    # What `encode_prompt` returns, under the names that `__call__` takes (None: not taken).
    # Empty for a class that is given its prompts as text.
    embeddings: tuple[str | None, ...] = ()
    # Steps and guidance. None for an unknown class, which gets the defaults of its `__call__`.
    sampling: tuple[int, float] | tuple[None, None] = (None, None)
    # The dtype on an accelerator.
    half: str = "bfloat16"
    # Parts that overflow in float16.
    never_float16: tuple[str, ...] = ()
    side_multiple: int = 8
    # The sizes that `use_resolution_binning` has tables for, by the denoiser's `sample_size`.
    bins: dict[int, int] = field(default_factory=dict)
    # Every model of the class is distilled, so `sampling` already allows for that.
    has_few_steps: bool = False
    guidance_argument: str = "guidance_scale"
    # Up to this guidance, the negative prompt is never encoded.
    unguided_up_to: int = 1
    takes_negative: bool = True
    # Without a negative prompt there would be no guidance at all.
    needed_negative: str | None = None
    # The prompt is put in the tokenizer's chat template, which counts towards its limit.
    chats: bool = False

    @property
    def is_known(self) -> bool:
        return self.sampling != (None, None)


_SANA = Family(
    _MASKED,
    PAPER_SAMPLING,
    never_float16=("text_encoder", "vae"),
    side_multiple=32,
    bins={16: 512, 32: 1024, 64: 2048, 128: 4096},
)
_PIXART = Family(
    _MASKED, (20, 4.5), "float16", side_multiple=16, bins={32: 256, 64: 512, 128: 1024}
)
_FLUX2 = Family(sampling=(50, 4.0), side_multiple=16, takes_negative=False, chats=True)
FAMILIES = {
    "StableDiffusionPipeline": Family(_PLAIN, PAPER_SAMPLING, "float16"),
    "StableDiffusionXLPipeline": Family(_POOLED, PAPER_SAMPLING, "float16"),
    "SanaPipeline": _SANA,
    "SanaSprintPipeline": replace(
        _SANA,
        embeddings=_MASKED[:2],
        sampling=(2, 4.5),
        bins={32: 1024},
        has_few_steps=True,
        takes_negative=False,
    ),
    "StableDiffusion3Pipeline": Family(_POOLED, (28, 7.0), side_multiple=16),
    "FluxPipeline": Family(
        ("prompt_embeds", "pooled_prompt_embeds", None),
        (28, 3.5),
        side_multiple=16,
        takes_negative=False,
    ),
    "Flux2Pipeline": _FLUX2,
    "Flux2KleinPipeline": _FLUX2,
    "PixArtAlphaPipeline": _PIXART,
    "PixArtSigmaPipeline": replace(_PIXART, bins=_PIXART.bins | {256: 2048}),
    "QwenImagePipeline": Family(
        sampling=(50, 4.0),
        side_multiple=16,
        guidance_argument="true_cfg_scale",
        needed_negative=" ",
    ),
    "ZImagePipeline": Family(sampling=(50, 5.0), side_multiple=16, unguided_up_to=0, chats=True),
}


def family_of(class_name: str) -> Family:
    return FAMILIES.get(class_name, Family())


def generation_of(settings: Settings) -> dict[str, str | int | float | None]:
    names = ("steps", "guidance", "width", "height", "scheduler", "negative_prompt", "dtype")
    return {name: getattr(settings, name) for name in names}
