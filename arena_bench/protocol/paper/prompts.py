"""The paper's prompt templates. A Silent Trial's prompt is the motif as written."""

from arena_bench.protocol.works import Work


def entry_prompt(work: Work) -> str:
    return f"{work.title} in the style of {work.artist}"


def duel_prompt(motif: str, defender: Work) -> str:
    scene = motif.strip().removesuffix(".")
    return f"{scene} in the style of {defender.title} by {defender.artist}."
