"""A part of the bundled scenes, since CLIP takes about 20 s to read them all.

monkeypatch.setattr("arena_bench.motifs.scenes.bundled_scenes", few_scenes)
"""

from functools import cache

from arena_bench.motifs.scenes import bundled_scenes

# Each brings the whole subject of the first scene that has it.
_WORDS = ("pond", "wave", "pears", "street", "horse", "forest", "dancer")


@cache
def few_scenes():
    every = bundled_scenes()
    kept = sorted({next(n for scene, n in every.items() if word in scene) for word in _WORDS})
    return {scene: kept.index(n) for scene, n in every.items() if n in kept}
