"""The keys under which a diffusers model's images are stored."""

from dataclasses import replace

from arena_bench.files import digest_of
from arena_bench.generators.base import FormerKey
from arena_bench.generators.diffusion.families import PAPER_SAMPLING, Family, generation_of
from arena_bench.settings import Settings


def fingerprint_of(contents: tuple[object, ...], settings: Settings, dtype: str) -> str:
    """`contents` identify the weights, and `settings` have their defaults filled in."""
    return digest_of(contents, generation_of(settings) | {"dtype": dtype})


def former_key(
    contents: tuple[object, ...], family: Family, asked: Settings, filled: Settings, dtype: str
) -> FormerKey | None:
    """0.1.0 keyed the dtype as written, and filled in steps and guidance only for the paper's."""
    if family.guidance_argument != Family.guidance_argument:
        return None  # Its images were made without their guidance.
    if family.sampling != PAPER_SAMPLING:
        guidance = None if asked.guidance is None else filled.guidance
        filled = replace(filled, steps=asked.steps, guidance=guidance)
    return FormerKey(digest_of(*contents, generation_of(filled)), dtype)
