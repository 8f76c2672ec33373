"""What a model's configuration and name say about how it must be run. No torch is needed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena_bench.errors import InputError, Problems
from arena_bench.generators.diffusion.families import Family, family_of
from arena_bench.settings import Settings

_FEW_STEP_NAME = re.compile(
    r"(?i:turbo|lightning|schnell)|LCM|DMD|TCD|Hyper(?![a-z])"
    r"|(?<![A-Za-z])(lcm|dmd|tcd|hyper)(?![a-z])"
)
_FEW_STEP_SCHEDULER = re.compile("LCM|TCD")
_MAY_EMBED_GUIDANCE = ("FluxPipeline", "Flux2Pipeline")


@dataclass(frozen=True)
class Traits:
    class_name: str
    # The configurations of the pipeline, its denoiser and its scheduler.
    pipeline: Mapping[str, Any]
    denoiser: Mapping[str, Any]
    scheduler: Mapping[str, Any]
    scheduler_name: str
    # What the model, its base and its adapters are called.
    names: tuple[str, ...]

    @property
    def family(self) -> Family:
        return family_of(self.class_name)

    @property
    def ignores_guidance(self) -> bool:
        unembedded = not self.denoiser.get("guidance_embeds", self.class_name != "FluxPipeline")
        return bool(self.pipeline.get("is_distilled")) or (
            self.class_name in _MAY_EMBED_GUIDANCE and unembedded
        )

    def sign_of_few_steps(self, settings: Settings) -> str | None:
        scheduler = settings.scheduler or self.scheduler_name
        named = [name for name in self.names if _FEW_STEP_NAME.search(name)]
        signs = {
            "its configuration says that it is distilled": self.ignores_guidance,
            "its denoiser is a consistency model": self.denoiser.get("time_cond_proj_dim"),
            f"its scheduler is {scheduler}": _FEW_STEP_SCHEDULER.search(scheduler),
            "its scheduler has trailing timesteps": (
                self.scheduler.get("timestep_spacing") == "trailing"
            ),
            f"of the name {named[:1] and named[0]!r}": named,
        }
        return next((sign for sign, shown in signs.items() if shown), None)


def names_in(spec: str | Path) -> list[str]:
    """Its own name and, for a step of a training run or a hub snapshot, the name above that."""
    path = Path(spec).absolute()
    is_step = re.match(r"checkpoint-|final$|[0-9a-f]{40}$", path.name)
    above = path.parent.parent if path.parent.name == "snapshots" else path.parent
    return [path.name, above.name] if is_step else [path.name]


def with_defaults(
    traits: Traits, settings: Settings, own: tuple[int, float] | None = None
) -> Settings:
    """Fills in the sampling that the user left unset. `own` is this very model's, if known."""
    family = traits.family
    if traits.class_name == "SanaSprintPipeline" and not traits.denoiser.get("guidance_embeds"):
        raise InputError(
            "This SANA-Sprint's transformer has no guidance embedding, so it fails at any number "
            "of `steps`. It is probably a plain SANA's: audit it with a SANA as --arena-base."
        )
    steps, guidance = own or family.sampling
    if not (own or family.has_few_steps):
        _ask_if_distilled(traits, settings)
    if settings.guidance is not None:
        guidance = float(settings.guidance)
    elif traits.ignores_guidance:
        guidance = 1.0
    negative = settings.negative_prompt
    if negative is None and (guidance or 0) > family.unguided_up_to:
        negative = family.needed_negative
    settings = replace(
        settings, steps=settings.steps or steps, guidance=guidance, negative_prompt=negative
    )
    _refuse_what_has_no_effect(traits, settings)
    return settings


def _ask_if_distilled(traits: Traits, settings: Settings) -> None:
    chosen = settings.steps and (settings.guidance is not None or traits.ignores_guidance)
    if settings.sampling_is_inherited:
        chosen = False
    if not chosen and (sign := traits.sign_of_few_steps(settings)):
        raise InputError(
            f"This looks like a few-step model, because {sign}. The usual steps and guidance "
            "would ruin its images. Set `steps` and `guidance` as its model card says, such as "
            "--arena-steps=4 --arena-guidance=1. If it is an ordinary model, set them to the "
            "values that you use with it."
        )


def _refuse_what_has_no_effect(traits: Traits, settings: Settings) -> None:
    problems, family, guidance = Problems(), traits.family, settings.guidance
    if traits.ignores_guidance and (guidance or 0) > 1:
        problems.add(
            f"This model was distilled to run without guidance, so `guidance` {guidance:g} would "
            "have no effect. Set it to 1."
        )
    if settings.negative_prompt:
        if not family.takes_negative or traits.denoiser.get("time_cond_proj_dim"):
            problems.add(f"This {traits.class_name} makes no use of `negative_prompt`. Unset it.")
        elif family.is_known and (guidance or 0) <= family.unguided_up_to:
            problems.add(
                f"`negative_prompt` would have no effect at guidance {guidance:g}. Unset it, or "
                f"set `guidance` above {family.unguided_up_to}."
            )
    for side in ("width", "height"):
        if (getattr(settings, side) or 0) % family.side_multiple:
            problems.add(
                f"`{side}` must be a multiple of {family.side_multiple} for {traits.class_name}."
            )
    problems.raise_any()
