"""Tries the user's settings on a pipeline of an unknown class, which may ignore them silently."""

from typing import Any

from PIL import Image

from arena_bench.errors import Problems
from arena_bench.generators.diffusion.calling import Caller
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.families import Family
from arena_bench.protocol.works import Shot

_TRIAL = Shot("A boat on a lake.", 0)


def check_effects(pipeline: Any, family: Family, arguments: dict[str, Any]) -> None:
    """Costs one image, and one more for each of guidance and the negative prompt that is set."""
    name, others = type(pipeline).__name__, {}
    if (guidance := arguments.get(family.guidance_argument, 0)) > 1:
        others["guidance"] = {family.guidance_argument: guidance + 3}
    if arguments.get("negative_prompt"):
        others["negative_prompt"] = {"negative_prompt": _TRIAL.prompt}
    if not (others or arguments.keys() & {"width", "height"}):
        return

    def render(changes: dict[str, Any]) -> object:
        with refusing(f"{name} fails with these settings", "Change them, or unset them."):
            call = Caller(pipeline, family, arguments | changes)
            return call([_TRIAL], call.encode([_TRIAL], ()))[0]

    image, problems = render({}), Problems()
    if not isinstance(image, Image.Image):
        return
    for side, got in zip(("width", "height"), image.size, strict=True):
        if arguments.get(side, got) != got:
            problems.add(
                f"{name} gives a {side} of {got} px when `{side}` is {arguments[side]}. Set both "
                "`width` and `height` to a size that it takes, or neither."
            )
    for setting, changes in others.items():
        if render(changes) == image:
            problems.add(f"`{setting}` changes no pixel of this {name}'s images. Unset it.")
    problems.raise_any()
