"""The dtype that a model runs in, which is part of the key of its stored images."""

from arena_bench.devices import half_dtypes
from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.traits import Traits
from arena_bench.generators.diffusion.weight_files import read_header
from arena_bench.settings import Settings


def half_dtype(checkpoint: Checkpoint, traits: Traits) -> str:
    """The model's dtype on an accelerator."""
    # bfloat16 silently corrupts SANA 1.0, except for the editions that were trained in it.
    if traits.class_name == "SanaPipeline" and not traits.denoiser.get("qk_norm"):
        return "bfloat16" if _is_bfloat16_edition(checkpoint, traits) else "float16"
    return traits.family.half


def _is_bfloat16_edition(checkpoint: Checkpoint, traits: Traits) -> bool:
    source, subfolder = checkpoint.home_of("transformer")
    files = [name for name in source.names_in(subfolder) if name.endswith(".safetensors")]
    if any("bf16" in name.casefold() for name in traits.names):
        return True
    if variants := {variant for variant in ("fp16", "bf16") if f".{variant}" in " ".join(files)}:
        return variants == {"bf16"}
    # A hub model's answer must be the same before its download and after.
    paths = [] if source.from_hub else [source.folder / subfolder / name for name in files]
    own = checkpoint.single_file or (read_header(paths[0]) if paths else None)
    return own is not None and "BF16" in own.dtypes


def dtype_in_effect(settings: Settings, half: str) -> str:
    if settings.dtype != "auto":
        return settings.dtype
    # A cluster's GPUs do the rendering, whatever this machine has.
    if settings.ray not in (None, "local") and settings.device != "cpu":
        return half
    return half if half in half_dtypes(settings.device) else "float32"
