"""Notices that a run has too many invalid images to end in anything but an error.

It counts only the Entry Trials and the judge's references. They come first, and each names at most
one artist, so that a refused name can be told from a fault of the whole model.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from arena_bench.engine.results import Results
from arena_bench.protocol.observation import TOLERATED_MISSING_SHARE
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.works import Shot

# Fewer may be chance, or the references of a second refused name.
_FEWEST_INVALID = 50


class InvalidImages:
    def __init__(self, plan: Plan, results: Results) -> None:
        self._plan = plan
        self._results = results

    def why_hopeless(self, latest: Iterable[Shot]) -> str | None:
        """Asked after each batch, with its shots."""
        missing = self._results.missing
        if not any(shot in missing and shot in self._named for shot in latest):
            return None
        invalid = [shot for shot in missing if isinstance(shot, Shot) and shot in self._named]
        # An endpoint may refuse one artist's name, and all of those images may come in a row.
        artists = Counter(filter(None, map(self._named.get, invalid)))
        refused = [artist for artist, _ in artists.most_common(1)]
        invalid = [shot for shot in invalid if self._named[shot] not in refused]
        if len(invalid) < _FEWEST_INVALID:
            return None
        rendered = self._named.keys() & {*self._results.images, *invalid}
        total = sum(self._named[shot] not in refused for shot in rendered)
        if len(invalid) <= TOLERATED_MISSING_SHARE * total:
            return None
        [(reason, _)] = Counter(missing[shot].reason for shot in invalid).most_common(1)
        return (
            f"The run stopped because {len(invalid)} of {total} images checked are invalid, which "
            f"is too many for a verdict. The most common reason: {reason.rstrip('.')}. Correct the "
            "model's settings or its filter, and run again. Finished images are kept."
        )

    @cached_property
    def _named(self) -> dict[Shot, str | None]:
        """The shots that count, each with the artist whom its prompt names."""
        schedule, references = self._plan.schedule, self._plan.references
        named: dict[Shot, str | None] = {scene.shot: None for scene in references.naming_nobody()}
        for artist, works in schedule.works_by.items():
            named |= {scene.shot: artist for scene in references.naming(artist)}
            named |= {shot: artist for work in works for shot in schedule.entry_shots(work)}
        return named
