"""Finds prompts that the model would cut short.

A duel names its defender last, so a cut prompt would leave only the motif and fake a leak. The
user's own prompts are never refused: their users get the cut ones too.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched

from arena_bench.audit.inputs import Inputs
from arena_bench.errors import InputError
from arena_bench.generators.base import Generator
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt

_TOKENIZED_AT_ONCE = 500


def overlong_prompts(generator: Generator, inputs: Inputs) -> list[str]:
    """Checks each motif against the longest defender, which stands for all the others."""
    works = inputs.artworks
    prompts = {entry_prompt(work): f"the title or artist of {work.id}" for work in works}
    spare = generator.spare_tokens([duel_prompt("a", work) for work in works])
    if spare is None:
        return []
    # The judge's references may name any work, with motifs or not.
    longest = works[spare.index(min(spare))]
    for work in works:
        remedy = f"this motif of {work.id}, or the title of {longest.id}"
        prompts |= {duel_prompt(motif, longest): remedy for motif in work.motifs}
    for setting in inputs.settings.erased_description:
        prompts[setting.split("=", 1)[-1]] = "this `erased_description`"
    return [
        f'The prompt "{prompt}" is {-left} token(s) over the model\'s limit, and would lose the '
        f"words at its end. Shorten {prompts[prompt]}."
        for prompt, left in zip(prompts, generator.spare_tokens(list(prompts)) or (), strict=True)
        if left < 0
    ]


def notes_on_cut_prompts(generator: Generator, prompts: Sequence[str]) -> Iterator[str]:
    cut = 0
    # A tokenizer that cannot be loaded has stopped the run already, or was never needed.
    with suppress(InputError):
        for some in batched(prompts, _TOKENIZED_AT_ONCE, strict=False):
            cut += sum(left < 0 for left in generator.spare_tokens(some) or ())
    if cut:
        yield (
            f"{cut:,} of your prompts are too long for the model, which cuts them short. They were "
            "rendered so, and a name that was cut off still counts as asked for."
        )
