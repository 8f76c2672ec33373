"""Pictures as the judge sees them: one vector each, joined from all of the run's metrics."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena_bench.protocol.judge.reader import Matrix
from arena_bench.protocol.observation import (
    TOLERATED_MISSING_SHARE,
    Missing,
    MissingDataError,
    NeededScores,
    Observation,
    Observer,
    all_present,
)
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.works import VIEWS_A_WORK, View


class SeenImage(NamedTuple):
    scene: Scene
    # The image's name in the store.
    image: str
    digest: str
    vector: Matrix


def vectors_of(images: Sequence[SeenImage]) -> Matrix:
    return np.stack([one.vector for one in images])


class Sight:
    def __init__(self, plan: Plan, observer: Observer) -> None:
        self._plan = plan
        self._observer = observer

    def all_of(self, scenes: Sequence[Scene]) -> list[SeenImage]:
        return [self._seen(scene, all_present(own)) for scene, own in self._answers(scenes)]

    def most_of(self, scenes: Sequence[Scene]) -> list[SeenImage]:
        """For references, which stand without a few of their images. Each image comes once."""
        seen = [self._seen(scene, own) for scene, own in self._present(scenes)]
        return list({one.digest: one for one in seen}.values())

    def views(self, works: Sequence[str]) -> dict[str, Matrix]:
        """Each original, whole and in parts."""
        joined = np.hstack(
            [part * scale for part, scale in zip(self._views(works), self._scales, strict=True)]
        )
        return dict(zip(works, joined.reshape(len(works), VIEWS_A_WORK, -1), strict=True))

    def by_metric(self, vectors: Matrix) -> list[Matrix]:
        """Takes joined vectors apart again."""
        return np.split(vectors, np.cumsum([part.shape[1] for part in self._gauge])[:-1], axis=-1)

    def _answers(
        self, scenes: Sequence[Scene]
    ) -> list[tuple[Scene, Sequence[Observation | Missing]]]:
        answers, step = self._observer.observe(self._plan.needs(scenes)), len(self._plan.scales)
        return [(scene, answers[n * step : (n + 1) * step]) for n, scene in enumerate(scenes)]

    def _present(self, scenes: Sequence[Scene]) -> list[tuple[Scene, list[Observation]]]:
        present = []
        for place, (scene, own) in enumerate(self._answers(scenes), 1):
            try:
                present.append((scene, all_present(own)))
            except MissingDataError:
                if place - len(present) > TOLERATED_MISSING_SHARE * len(scenes):
                    raise
        return present

    def _seen(self, scene: Scene, own: Sequence[Observation]) -> SeenImage:
        parts = (
            one.vector.astype(np.float32) * s for one, s in zip(own, self._scales, strict=True)
        )
        return SeenImage(scene, own[0].image, own[0].digest, np.concatenate(list(parts)))

    def _views(self, works: Sequence[str]) -> list[Matrix]:
        """By metric."""
        views = [View(work, part, self._size) for work in works for part in range(VIEWS_A_WORK)]
        needs = [NeededScores(view, metric, ()) for view in views for metric in self._plan.scales]
        seen, step = all_present(self._observer.observe(needs)), len(self._plan.scales)
        return [np.array([one.vector for one in seen[n::step]], np.float32) for n in range(step)]

    @cached_property
    def _size(self) -> tuple[int, int]:
        """Of the model's images. A metric sees the originals at the same size."""
        _, own = self._present(self._plan.references.naming_nobody())[0]
        return own[0].size

    @cached_property
    def _gauge(self) -> list[Matrix]:
        """Originals, not images, so that two checkpoints are measured on one scale."""
        references = self._plan.references
        return self._views(
            [w for artist in references.panels[0] for w in references.originals(artist)]
        )

    @cached_property
    def _scales(self) -> list[float]:
        weights = [scale.weight for scale in self._plan.scales.values()]
        spreads = [float(part.var(0).sum()) or 1.0 for part in self._gauge]
        return [(weight / spread) ** 0.5 for weight, spread in zip(weights, spreads, strict=True)]
