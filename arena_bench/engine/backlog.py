"""The work that is planned but not done. The engine's lock guards it."""

import math
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena_bench.engine.results import Results
from arena_bench.protocol.observation import ImageCapError, NeededScores
from arena_bench.protocol.works import Shot, View

_SCORING_BATCH = 32


@dataclass(frozen=True, eq=False)
class Batch:
    # Each shot's needs. A shot is rendered once, however many metrics ask for it.
    needs: dict[Shot | View, tuple[NeededScores, ...]]
    to_render: bool

    @property
    def shots(self) -> list[Shot]:
        return [shot for shot in self.needs if isinstance(shot, Shot)]


class Backlog:
    def __init__(self, results: Results, max_images: int | None) -> None:
        self._results = results
        self._images_left = math.inf if max_images is None else max_images
        self._needs: dict[Shot | View, set[NeededScores]] = {}
        self._to_render: OrderedDict[Shot | View, None] = OrderedDict()
        self._to_score: OrderedDict[Shot | View, None] = OrderedDict()
        # Every shot that was sent for rendering, in order, for workers to prepare for.
        self.announced: list[Shot] = []
        # Those of them that are not in the backlog yet.
        self.foreseen: set[Shot] = set()
        self.total = 0

    def __len__(self) -> int:
        return len(self._needs)

    def __contains__(self, need: NeededScores) -> bool:
        return need in self._needs.get(need.shot, ())

    @property
    def has_batch(self) -> bool:
        return bool(self._to_render or self._to_score)

    def within_the_cap(self, needs: Sequence[NeededScores]) -> list[NeededScores]:
        """The needs that may be added. Their new images now count as rendered."""
        shots = dict.fromkeys(need.shot for need in needs if need.shot not in self._needs)
        new = self._results.to_render(shots)
        allowed = int(min(len(new), self._images_left))
        self._images_left -= allowed
        refused = set(new[allowed:])
        return [need for need in needs if need.shot not in refused]

    def spend(self, images: int) -> None:
        """For images that bypass the backlog. Once any are refused, so are all later ones."""
        fits = images <= self._images_left
        self._images_left = self._images_left - images if fits else 0
        if not fits:
            raise ImageCapError

    def foresee(self, shots: Sequence[Shot]) -> None:
        shots = shots[: int(min(len(shots), self._images_left))]
        self.announced += shots
        self.foreseen.update(shots)

    def add(self, needs: Iterable[NeededScores], urgent: bool) -> None:
        new = []
        for need in needs:
            if need.shot not in self._needs:
                new.append(need.shot)
            self._needs.setdefault(need.shot, set()).add(need)
        self.total += len(new)
        self.announced += (one for one in self._results.to_render(new) if one not in self.foreseen)
        self.foreseen.difference_update(new)
        self._queue(new, urgent)

    def take(self, batch_size: int) -> Batch:
        to_render = not self._to_score
        queue, most = (
            (self._to_render, batch_size) if to_render else (self._to_score, _SCORING_BATCH)
        )
        shots = [queue.popitem(last=False)[0] for _ in range(min(most, len(queue)))]
        return Batch({shot: tuple(self._needs[shot]) for shot in shots}, to_render)

    def give_back(self, batch: Batch) -> None:
        """Queues again what is unanswered: a lost batch, a damaged image, a need that came late."""
        unfinished = []
        for shot in batch.needs:
            if all(self._results.answer(need) for need in self._needs[shot]):
                del self._needs[shot]
            else:
                unfinished.append(shot)
        if not batch.to_render:
            self.announced += self._results.to_render(unfinished)
        self._queue(unfinished, urgent=True)

    def _queue(self, shots: Sequence[Shot | View], urgent: bool) -> None:
        for shot in reversed(shots) if urgent else shots:
            queue = self._to_score if self._results.at_hand(shot) else self._to_render
            queue[shot] = None
            queue.move_to_end(shot, last=not urgent)
