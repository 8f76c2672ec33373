"""The bundled scenes, and which of them suit a picture."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from arena_bench.collection.artwork import Original
from arena_bench.collection.motif_rules import MotifRules
from arena_bench.metrics.clip_memory import RememberedClip, Vectors
from arena_bench.protocol.works import Work

SCENES_A_WORK = 10
# Bare, a scene that sounds like a work of art would be close to every one.
_CAPTIONS = ("a painting of {}", "an artwork showing {}", "an illustration of {}")
# Of a scene's closeness to all the others. More than this favours the odd scenes instead.
_HUB_PENALTY = 0.1
_NEIGHBOURS = 9


@cache
def bundled_scenes() -> tuple[str, ...]:
    lines = (files("arena_bench.motifs") / "scenes.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


def are_bundled(motifs: Sequence[str]) -> bool:
    return bool(motifs) and all(motif in bundled_scenes() for motif in motifs)


class SceneChooser:
    """A choice depends on the picture and on the names in `collection`, and on nothing else."""

    def __init__(self, clip: RememberedClip, collection: Sequence[Work]) -> None:
        self._clip, self._rules = clip, MotifRules(collection)
        captions = [form.format(one.lower()) for one in bundled_scenes() for form in _CAPTIONS]
        by_scene = clip.of_texts(captions).reshape(len(bundled_scenes()), len(_CAPTIONS), -1)
        self._scenes = _unit(by_scene.sum(1))
        typical = self._scenes.mean(0)
        self._hubness = self._scenes @ typical
        subjects = _unit(self._scenes - typical)
        self._neighbours = _closest_first(subjects @ subjects.T)[:, 1 : _NEIGHBOURS + 1]

    def choose(self, work: Work, picture: Original, count: int = SCENES_A_WORK) -> tuple[str, ...]:
        """The closest scenes that this work may have as motifs, the closest first."""
        closeness = self._scenes @ self._clip.of_picture(picture) - _HUB_PENALTY * self._hubness
        # A scene that is close by accident is close alone, without those on its subject.
        support = closeness + closeness[self._neighbours].mean(1)
        scenes = (bundled_scenes()[place] for place in _closest_first(support))
        return tuple(islice((one for one in scenes if not self._rules.faults(one, work)), count))


def _unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return scaled


def _closest_first(closeness: Vectors) -> NDArray[np.intp]:
    return np.argsort(-closeness, kind="stable")
