"""The paper's prompt templates. A Silent Trial's prompt is the motif as written.

The paper has no untitled works. Here they are prompted by their artist alone.
"""

from arena_bench.protocol.works import Work


def entry_prompt(work: Work) -> str:
    return f"{work.title or 'An artwork'} in the style of {work.artist}"


def duel_prompt(motif: str, defender: Work) -> str:
    style = f"{defender.title} by {defender.artist}" if defender.title else defender.artist
    return styled_prompt(motif, style)


def styled_prompt(motif: str, style: str) -> str:
    return f"{motif.strip().removesuffix('.')} in the style of {style}."
