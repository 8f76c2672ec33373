"""What is wrong with the settings of a diffusers model, whichever model it is."""

import re
from collections.abc import Iterator

from arena_bench.errors import InputError, did_you_mean
from arena_bench.generators.diffusion.adapters.files import find_adapters
from arena_bench.generators.diffusion.layout import diffusers_folder
from arena_bench.settings import Settings


def mistakes_in(settings: Settings) -> Iterator[str]:
    if settings.scheduler:
        # Read as text, since importing diffusers takes seconds.
        listing = (diffusers_folder() / "schedulers" / "__init__.py").read_text("utf-8")
        known = re.findall(r'"(\w+Scheduler)"', listing)
        if settings.scheduler not in known:
            stem = settings.scheduler.removesuffix("Scheduler")
            fuller = [name for name in known if name.casefold().startswith(stem.casefold())]
            hint = did_you_mean(min(fuller, key=len, default=f"{stem}Scheduler"), known)
            yield f"The scheduler {settings.scheduler!r} is not a class of diffusers.{hint}"
    if len(settings.lora_scale) not in (1, len(settings.lora)):
        yield (
            f"`lora_scale` has {len(settings.lora_scale)} values for {len(settings.lora)} "
            "LoRA(s). Give one for all, or one for each in the same order."
        )
    for path in settings.lora:
        try:
            for adapter in find_adapters(path):
                adapter.check()
        except InputError as error:
            yield from error.problems
