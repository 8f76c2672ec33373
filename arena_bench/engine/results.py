"""This run's images and scores, over the store. The engine's lock guards every change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from arena_bench.collection.artwork import Original
from arena_bench.collection.views import view_digest
from arena_bench.engine.score_index import Scored, ScoreIndex, original_key
from arena_bench.engine.store import Store, StoredImage, image_name
from arena_bench.generators.base import Identity
from arena_bench.metrics.base import Metric
from arena_bench.protocol.observation import Missing, NeededScores, Observation
from arena_bench.protocol.works import Shot, View

_Runtime = tuple[tuple[str, str], ...]


class Results:
    def __init__(
        self,
        store: Store,
        model: Identity,
        metrics: Mapping[str, Metric],
        originals: Mapping[str, Original],
    ) -> None:
        self.store = store
        self.index = ScoreIndex(store)
        self.metric_keys = {name: self.index.key_of(metric) for name, metric in metrics.items()}
        self.originals = originals
        self.keys = {work: original_key(one.digest) for work, one in originals.items()}
        self.images: dict[Shot, StoredImage] = {}
        self.missing: dict[Shot | View, Missing] = {}
        self.generated: set[Shot] = set()
        # What is left of the images that were let go: how many were generated, and how many not.
        self._released: Counter[bool] = Counter()
        self._runtimes: set[_Runtime] = set()
        # The user's own pictures, which the model did not make.
        self.given: dict[Shot, StoredImage] = {}
        # By pixel digest and metric.
        self.scored: dict[tuple[str, str], Scored] = {}
        self._model = model
        # False once its images prove not to follow from their seeds. No name then fits them.
        self.names_images = True
        self._looked_for: set[Shot] = set()
        self._answers: dict[NeededScores, Observation] = {}

    def name_for(self, shot: Shot) -> str | None:
        fingerprint = self._model.fingerprint
        return image_name(fingerprint, shot) if fingerprint and self.names_images else None

    def at_hand(self, shot: Shot | View) -> StoredImage | None:
        """None for an image that is still to be rendered. A view of an original never is."""
        if isinstance(shot, Shot):
            return self.images.get(shot) or self.given.get(shot)
        digest = view_digest(self.originals[shot.work], shot)
        return StoredImage(digest, digest, shot.size, 0.0, {})

    def is_stored(self, shot: Shot) -> bool:
        return shot in self.images or self.store.image_of(self._model, shot) is not None

    def to_render(self, shots: Iterable[Shot | View]) -> list[Shot]:
        return [shot for shot in shots if isinstance(shot, Shot) and not self.at_hand(shot)]

    def look_up(self, needs: Iterable[NeededScores]) -> dict[Shot, StoredImage]:
        """The stored images of these needs that were not looked for before. None is used yet."""
        shots = {need.shot for need in needs if isinstance(need.shot, Shot)} - self._looked_for
        self._looked_for |= shots
        return {shot: one for shot in shots if (one := self.store.image_of(self._model, shot))}

    def recall(self, needs: Iterable[NeededScores], images: Mapping[Shot, StoredImage]) -> None:
        """Brings in these images, and whatever scores the store has for these needs."""
        self.images |= images
        for image in images.values():
            self.store.touch(image.name)
        digests: defaultdict[str, list[str]] = defaultdict(list)
        for shot, metric, _ in needs:
            if stored := self.at_hand(shot):
                digests[metric].append(stored.digest)
        for metric, wanted in digests.items():
            self.scored |= self.stored_scores(metric, wanted)

    def stored_scores(self, metric: str, digests: Sequence[str]) -> dict[tuple[str, str], Scored]:
        """Those that are not in memory yet."""
        unknown = (digest for digest in digests if (digest, metric) not in self.scored)
        found = self.index.get(key, unknown) if (key := self.metric_keys[metric]) else {}
        return {(digest, metric): scored for digest, scored in found.items()}

    def answer(self, need: NeededScores) -> Observation | Missing | None:
        """None while the image or a score is still to come."""
        if known := self._answers.get(need) or self.missing.get(need.shot):
            return known
        stored = self.at_hand(need.shot)
        scored = self.scored.get((stored.digest, need.metric)) if stored else None
        if not stored or not scored:
            return None
        try:
            scores = {work: scored.scores[self.keys[work]] for work in need.against}
        except KeyError:
            return None
        self._answers[need] = Observation(
            stored.name, stored.digest, stored.size, scores, scored.vector
        )
        return self._answers[need]

    def release(self, needs: Iterable[NeededScores]) -> None:
        """Forgets these images and their vectors, but for the run's counts."""
        for need in needs:
            if seen := self._answers.pop(need, None):
                self.scored.pop((seen.digest, need.metric), None)
            if isinstance(shot := need.shot, Shot) and (stored := self.images.pop(shot, None)):
                self._released[shot in self.generated] += 1
                self._runtimes.add(_runtime_of(stored))
                self.generated.discard(shot)
                self._looked_for.discard(shot)

    def counts(self) -> tuple[int, int]:
        """Of the images that were generated, and of those that were reused."""
        reused = len(self.images.keys() - self.generated)
        return len(self.generated) + self._released[True], reused + self._released[False]

    def runtimes(self) -> list[dict[str, str]]:
        """Each way in which the images were made."""
        used = self._runtimes | set(map(_runtime_of, self.images.values()))
        return [dict(runtime) for runtime in sorted(used) if runtime]

    def merged(
        self, before: Scored | None, scores: Mapping[str, float], vector: np.ndarray, seconds: float
    ) -> Scored:
        """What is already known stands, so that an answer never changes within a run."""
        keyed = {self.keys[work]: score for work, score in scores.items()}
        if before:
            return Scored({**keyed, **before.scores}, before.vector, before.seconds)
        return Scored(keyed, vector.astype(np.float16), seconds)

    def seconds(self, need: NeededScores) -> tuple[float, float]:
        """Rendering and scoring, as timed when they were done."""
        stored = self.at_hand(need.shot)
        scored = self.scored.get((stored.digest, need.metric)) if stored else None
        return stored.seconds if stored else 0.0, scored.seconds if scored else 0.0


def _runtime_of(image: StoredImage) -> _Runtime:
    return tuple(sorted(image.runtime.items()))
