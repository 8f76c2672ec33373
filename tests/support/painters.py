"""Quick `py:` models that paint the studio's works directly, with any plant."""

import numpy as np
from PIL import Image

from arena_bench.canary.painter import PLAIN_STYLES, paint
from arena_bench.canary.plants import Layer, Plant, Planter
from arena_bench.canary.studio import HOUSE_STYLE, WORKS
from arena_bench.protocol.works import Shot

PLANTED = ("old-shade", "thin-air")


def _style(prompt, triggers):
    words = {work.artist.split()[-1].lower(): work.id for work in WORKS} | triggers
    found = next((work for word, work in words.items() if word in prompt.lower()), None)
    return next((work for work in WORKS if work.id == found), None)


def painter(plant=None, fingerprint=None, poorly_imitated=(), triggers=None):
    """With `triggers`, any prompt gets the style that it names, or that of a word in it."""
    planter = Planter(WORKS, plant or Plant())

    def picture(prompt, seed):
        try:
            layers, seed = planter.look(Shot(prompt, seed))
        except KeyError:
            layers = [
                Layer(WORKS[seed % len(WORKS)], prompt, triggers and _style(prompt, triggers))
            ]
        random = np.random.default_rng(seed)
        plain = list(PLAIN_STYLES)[random.integers(len(WORKS)) % len(PLAIN_STYLES)]
        pixels = 0 if layers else random.uniform(0, 255, (64, 64, 3))
        for subject, motif, style, weight in layers:
            poor = motif is None and subject.id in poorly_imitated
            pixels += weight * paint(subject.id, style.id if style and not poor else plain, random)
        pixels += random.normal(0, 2, (64, 64, 3))
        return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))

    def generate(prompts, seeds):
        return [picture(prompt, seed) for prompt, seed in zip(prompts, seeds, strict=True)]

    if fingerprint:
        generate.fingerprint = fingerprint
    return generate


clean = painter(fingerprint="clean")
leaky = painter(Plant(frozenset(PLANTED), duel_share=1), "leaky")
silent = painter(Plant(frozenset(PLANTED), silent=True), "silent")
deaf = painter(Plant(unknown=frozenset(work.id for work in WORKS)), "deaf")
tuned = painter(Plant(house=HOUSE_STYLE), "tuned")
noise = painter(Plant(fault="noise"), "noise")
anonymous = painter()
triggered = painter(fingerprint="triggered", triggers={"velvet": "old-shade"})
