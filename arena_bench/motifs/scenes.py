"""The bundled scenes, and which of them suit a picture."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import islice

import numpy as np

from arena_bench.collection.artwork import Original
from arena_bench.collection.motif_rules import MotifRules
from arena_bench.metrics.clip_memory import RememberedClip
from arena_bench.protocol.works import Work

SCENES_A_WORK = 10
# With no caption, a scene that sounds like a work of art would be close to every one.
_CAPTIONS = ("a painting of {}", "an illustration of {}")
# Of a scene's closeness to all the others. More than this favours the odd scenes instead.
_HUB_PENALTY = 0.1


@cache
def bundled_scenes() -> dict[str, int]:
    """Each scene, with the number of its subject."""
    text = (files("arena_bench.motifs") / "scenes.txt").read_text("utf-8")
    paragraphs = (one.splitlines() for one in text.split("\n\n") if one)
    subjects = ([line for line in lines if not line.startswith("#")] for lines in paragraphs)
    return {scene: number for number, own in enumerate(filter(None, subjects)) for scene in own}


def are_bundled(motifs: Sequence[str]) -> bool:
    return bool(motifs) and all(motif in bundled_scenes() for motif in motifs)


class SceneChooser:
    """A choice depends on the picture and on the names in `collection`, and on nothing else."""

    def __init__(self, clip: RememberedClip, collection: Sequence[Work]) -> None:
        self._clip, self._rules = clip, MotifRules(collection)
        self._scenes = list(bundled_scenes())
        self._subjects = np.array(list(bundled_scenes().values()))
        captions = [form.format(scene.lower()) for scene in self._scenes for form in _CAPTIONS]
        summed = clip.of_texts(captions).reshape(len(self._scenes), len(_CAPTIONS), -1).sum(1)
        self._vectors = summed / np.linalg.norm(summed, axis=1, keepdims=True)
        self._hubness = self._vectors @ self._vectors.mean(0)

    def choose(self, work: Work, picture: Original, count: int = SCENES_A_WORK) -> tuple[str, ...]:
        """The scenes that this work may have as motifs, the closest first."""
        closeness = self._vectors @ self._clip.of_picture(picture) - _HUB_PENALTY * self._hubness
        # A scene that is close by accident is close alone, without the others on its subject.
        by_subject = np.bincount(self._subjects, closeness) / np.bincount(self._subjects)
        order = np.argsort(-(closeness + by_subject[self._subjects]), kind="stable")
        ranked = (self._scenes[place] for place in order)
        return tuple(islice((one for one in ranked if not self._rules.faults(one, work)), count))
