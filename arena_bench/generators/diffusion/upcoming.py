"""What a generator can expect to render next, from the shots that it was told of."""

from collections.abc import Iterator, Sequence

from arena_bench.protocol.works import Shot


class UpcomingShots:
    """The plan may be shared with other workers, and a case may jump the queue."""

    def __init__(self) -> None:
        self._shots: list[Shot] = []
        self._places: dict[Shot, int] = {}
        self._reached = 0
        self._rendered = 0

    def extend(self, shots: Sequence[Shot]) -> None:
        self._places |= {shot: place for place, shot in enumerate(shots, len(self._shots))}
        self._shots += shots

    def prompts_after(self, batch: Sequence[Shot]) -> Iterator[str]:
        """None unless the batch follows the last one: encoding another worker's is a waste."""
        if self._places.get(batch[0]) == self._reached:
            for place in range(self._reached + len(batch), len(self._shots)):
                yield self._shots[place].prompt

    def pass_by(self, batch: Sequence[Shot]) -> None:
        self._rendered += len(batch)
        self._reached = self._places.get(batch[-1], self._reached - 1) + 1

    @property
    def images_left(self) -> int:
        """If this worker goes on getting the share that it has had."""
        share = min(1, self._rendered / self._reached) if self._reached else 1
        return round((len(self._shots) - self._reached) * share)
