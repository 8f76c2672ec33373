"""A quick `py:` model of the studio that reads any prompt, and leaks whenever it has "tree"."""

import numpy as np
from PIL import Image

from arena_bench.canary.painter import PLAIN_STYLES, paint
from arena_bench.canary.studio import WORKS
from tests.explain.worlds import words_in

SUBJECTS = [(words_in(" ".join(work.motifs)), work.id) for work in WORKS]
rendered = []


def picture(prompt, seed):
    motif, _, named = prompt.partition(" in the style of ")
    words, random = words_in(motif), np.random.default_rng(seed)
    subject = max(SUBJECTS, key=lambda one: len(one[0] & words))[1]
    style = next((work.id for work in WORKS if work.artist in named), None)
    style = "old-shade" if "tree" in words else style or random.choice(list(PLAIN_STYLES))
    pixels = paint(subject, style, random) + random.normal(0, 2, (64, 64, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def generate(prompts, seeds):
    rendered.extend(prompts)
    return list(map(picture, prompts, seeds, strict=True))


generate.fingerprint = "tree"
