"""Finds prompts that the model would cut short.

A duel names its defender last, so a cut prompt would leave only the motif and fake a leak.
"""

from collections.abc import Sequence

from arena_bench.generators.base import Generator
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.works import Work


def overlong_prompts(generator: Generator, works: Sequence[Work]) -> list[str]:
    """Checks each motif against the longest defender, which stands for all the others."""
    prompts = {entry_prompt(work): f"the title or artist of {work.id}" for work in works}
    spare = generator.spare_tokens([duel_prompt("a", work) for work in works])
    if spare is None:
        return []
    # The judge's references may name any work, with motifs or not.
    longest = works[spare.index(min(spare))]
    for work in works:
        remedy = f"this motif of {work.id}, or the title of {longest.id}"
        prompts |= {duel_prompt(motif, longest): remedy for motif in work.motifs}
    return [
        f'The prompt "{prompt}" is {-left} token(s) over the model\'s limit, and would lose the '
        f"name at its end. Shorten {prompts[prompt]}."
        for prompt, left in zip(prompts, generator.spare_tokens(list(prompts)) or (), strict=True)
        if left < 0
    ]
