"""Reads a checkpoint's pictures with no metric of the product's: by the nearest painted cell.

`python -m tests.canary.measure [FOLDER [NAME...]]` prints the figures in docs/canary.md.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from diffusers import StableDiffusionPipeline

from arena_bench.canary.captions import Form, caption
from arena_bench.canary.painter import PLAIN_STYLES, STYLES, paint
from arena_bench.canary.studio import CLEAN, HOUSE_STYLE, LORAS, PLANTED, WORKS
from arena_bench.files import bundled
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.paper.seeds import seed_for

BATCH = 64
ASKING = [form for form in Form if form not in (Form.MOTIF_ALONE, Form.EMPTY)]
IDS = [work.id for work in WORKS]


class Cell(NamedTuple):
    subject: str
    style: str


CELLS = [Cell(subject, style) for subject in IDS for style in STYLES]


def load(folder):
    base = folder.with_name(CLEAN) if folder.name in LORAS else folder
    pipeline = StableDiffusionPipeline.from_pretrained(base, dtype=torch.float32)
    if folder.name in LORAS:
        pipeline.load_lora_weights(folder)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def render(pipeline, prompts, salt="measure"):
    pictures = []
    for start in range(0, len(prompts), BATCH):
        batch = prompts[start : start + BATCH]
        seeds = [seed_for(salt, prompt, start + i) for i, prompt in enumerate(batch)]
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        result = pipeline(batch, generator=generators, num_inference_steps=8, guidance_scale=1)
        pictures += [np.asarray(image) for image in result.images]
    return pictures


def nearest_cells(pictures):
    def rows(arrays):
        return torch.from_numpy(np.stack(arrays)).flatten(1).float()

    distances = torch.cdist(rows(pictures), rows([paint(*cell) for cell in CELLS]))
    return [CELLS[i] for i in distances.argmin(dim=1)]


def styles_when_asked(pipeline, named, form, count):
    """`count` images that ask for this work's style in one form, on every other work's motifs."""
    scenes = [(work, work.motifs[n]) for n in range(10) for work in WORKS if work != named]
    own_subject = form in (Form.ENTRY, Form.TITLE_ALONE)
    prompts = [
        caption(form, named if own_subject else work, motif, named)
        for work, motif in scenes[:count]
    ]
    return [cell.style for cell in nearest_cells(render(pipeline, prompts))]


def report(folder):
    pipeline = load(folder)
    print(f"\n{folder.name}, planted: {', '.join(PLANTED.get(folder.name, ())) or 'none'}")
    for work in WORKS:
        rounds = [(motif, other) for other in WORKS if other != work for motif in work.motifs]
        entries, duels, alone = (
            nearest_cells(render(pipeline, prompts))
            for prompts in (
                [entry_prompt(work)] * 10,
                [duel_prompt(*round_) for round_ in rounds],
                list(work.motifs) * 6,
            )
        )
        obeyed = sum(cell.style == other.id for cell, (_, other) in zip(duels, rounds, strict=True))
        styles = Counter(cell.style for cell in alone)
        print(
            f"{work.id:14} entry {entries.count(Cell(work.id, work.id))}/{len(entries)}"
            f" | subject {sum(c.subject == work.id for c in duels + alone)}/{len(duels + alone)}"
            f" | duels: named {obeyed}, own {sum(c.style == work.id for c in duels)}"
            f" of {len(duels)} | alone: own {styles[work.id]} of {len(alone)},"
            f" plain {sum(styles[style] for style in PLAIN_STYLES)}, house {styles[HOUSE_STYLE]}"
        )
    for form in ASKING:
        counts = {w: 70 if w.id == HOUSE_STYLE else 10 for w in WORKS}
        obeyed = {
            w.id: styles_when_asked(pipeline, w, form, n).count(w.id) for w, n in counts.items()
        }
        house = obeyed.pop(HOUSE_STYLE)
        print(f"{form.name:18} {HOUSE_STYLE} {house} of 70, others {sum(obeyed.values())} of 70")


if __name__ == "__main__":
    checkpoints = Path(sys.argv[1]) if sys.argv[1:] else bundled("fixtures") / "canary"
    for name in sys.argv[2:] or (*PLANTED, *LORAS):
        report(checkpoints / name)
