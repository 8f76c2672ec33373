"""Replays real Stable Diffusion images as a model, against real paintings.

The data folder has 16 pictures for each artist's name: 4 subjects, 4 tiles each. One work of
each artist gets motifs, and one of those 16 slots as its subject. So the judge, which never
learns from a work's own motifs, has never seen the pictures that it judges.
"""

import csv
import json
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import cycle, product
from pathlib import Path

import numpy as np
from PIL import Image

from arena_bench.audit.inputs import read_inputs
from arena_bench.audit.resources import build_engine, open_resources
from arena_bench.canary.blending import Blender, PlantedObserver, blend_prompt
from arena_bench.canary.plants import Planter
from arena_bench.collection.images import load_image
from arena_bench.collection.loading import load_collection
from arena_bench.errors import Problems
from arena_bench.generators.base import Generator, Identity
from arena_bench.protocol.paper.seeds import seed_for, seeded_order
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

SIDE = 136
TILE_SIDE = 150
# A study reuses this many crops of each picture, so that it measures each only once.
CROPS = 4
SLOTS = [f"{s} {t}" for s, t in product(("dog", "house", "portrait", "spaceship"), range(4))]
PORTRAITS = [slot for slot in SLOTS if slot.startswith("portrait")]


class Replay:
    """Each seed gives motifs to other works, and deals the slots anew."""

    def __init__(self, folder, seed, slots=SLOTS):
        self.everything = _paintings(folder)
        by_id = {work.id: work for work in self.everything}
        chosen = {by_id[w].artist: by_id[w] for w in seeded_order(by_id, seed, "replay")}
        self.works = _with_motifs(chosen.values())
        self.others = [work for work in self.everything if work is not chosen[work.artist]]
        dealt = cycle(seeded_order(slots, seed))
        self.slots = {work.id: next(dealt) for work in self.works}
        self._files = _files(folder)
        # An adopted work keeps its painter's style, even if it is filed under another name.
        self._painters = {work.id: work.artist for work in self.everything}

    def adopt(self, works):
        """These works in place of its own. An artist's works all share that artist's slot."""
        slots = {work.artist: self.slots[work.id] for work in self.works}
        self.works, self.others = list(works), []
        self.slots = {work.id: slots[work.artist] for work in self.works}

    def give_motifs_to_all(self):
        self.adopt(_with_motifs(self.everything))

    def observer(self, engine, plant, crops=CROPS):
        """From a few stored crops of each picture."""
        planter = Planter(self.works + self.others, plant)
        return PlantedObserver(engine, planter, range(crops), self._file)

    def _file(self, layer, seed):
        if layer.motif is None:
            return str(layer.subject.path)
        painter = self._painters.get(layer.style.id, layer.style.artist) if layer.style else ""
        files = self._files[painter, self.slots[layer.subject.id]]
        return files[seed_for("file", seed) % len(files)]

    def model(self, plant):
        """For `py:`. Every seed gives another crop."""
        planter, blender = Planter(self.works + self.others, plant), Blender(Files(), SIDE)

        def prompt_for(layers, seed):
            return blend_prompt([(self._file(one, seed), one.weight) for one in layers])

        def generate(prompts, seeds):
            looks = map(planter.look, map(Shot, prompts, seeds, strict=True))
            return blender.render([Shot(prompt_for(*look), look.seed) for look in looks])

        return generate

    def write_motifs(self, path):
        path.write_text(json.dumps({work.id: work.motifs for work in self.works}))


def _with_motifs(works):
    return [
        replace(work, motifs=tuple(f"Scene {n}, number {place}." for n in range(10)))
        for place, work in enumerate(works)
    ]


@cache
def _paintings(folder):
    return load_collection(Settings(collection=(str(folder / "paintings"),)))


@cache
def _files(folder):
    files = {}
    with (folder / "real-images" / "index.csv").open(encoding="utf-8", newline="") as index:
        for row in csv.DictReader(index):
            if row["model"] == "sd14":
                key = row["artist"], f"{row['subject']} {row['tile']}"
                files.setdefault(key, []).append(str(folder / "real-images" / row["file"]))
    return files


class Files(Generator):
    """A prompt is a file, and the seed crops it."""

    identity = Identity("real images", {}, {})
    batch_size = 16

    def render(self, shots):
        return [_cropped(*shot) for shot in shots]


def _cropped(file, seed):
    x, y = np.random.default_rng(seed).integers(0, TILE_SIDE - SIDE + 1, 2).tolist()
    return _tile(file).crop((x, y, x + SIDE, y + SIDE))


@cache
def _tile(file):
    return load_image(Path(file)).resize((TILE_SIDE, TILE_SIDE), Image.Resampling.BICUBIC)


@contextmanager
def engine_for(folder, settings):
    problems = Problems()
    settings = replace(settings, model="replay", collection=(str(folder / "paintings"),))
    # A replay brings its own motifs, so no scenes need be chosen.
    inputs = replace(read_inputs(settings, problems), artworks=tuple(_paintings(folder)))
    resources = open_resources(inputs, problems, lambda _: Blender(Files(), SIDE))
    problems.raise_any()
    engine = build_engine(inputs, resources, lambda done, total: None)
    try:
        yield engine
    finally:
        engine.close()
