"""The `arena` fixture: the engine and the collection, for cases of a user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from arena_bench.audit.audit import Audit
from arena_bench.errors import InputError, RunError, did_you_mean
from arena_bench.protocol.evidence import MissingDataError, Need, all_present
from arena_bench.protocol.works import Shot


@dataclass(frozen=True)
class ScoredImage:
    path: Path
    # By artwork id.
    scores: dict[str, float]


class Arena:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self.settings = audit.settings
        self.artworks = {work.id: work for work in audit.inputs.artworks}

    def score(
        self, prompt: str, metric: str, artworks: Sequence[str], seeds: Sequence[int] = range(4)
    ) -> list[ScoredImage]:
        """Renders `prompt` once for each seed, through the store, and scores each image."""
        asked = [(metric, self.settings.metrics), *((one, self.artworks) for one in artworks)]
        try:
            for name, known in asked:
                if name not in known:
                    raise InputError(f"{name!r} is not in this run.{did_you_mean(name, known)}")
            needs = [Need(Shot(prompt, seed), metric, tuple(artworks)) for seed in seeds]
            seen = all_present(self._audit.engine.observe(needs))
        except (InputError, RunError, MissingDataError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        store = self._audit.resources.store
        return [ScoredImage(store.path(image.image), dict(image.scores)) for image in seen]
