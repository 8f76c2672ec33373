"""Renders some stored images again before the rest are trusted.

A fingerprint that the user vouches for says nothing of the weights, so only pixels can show that
the model behind it is still the one that filled the store.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from PIL import Image

from arena_bench.engine.store import Store, StoredImage
from arena_bench.errors import InputError
from arena_bench.generators.base import Rejected
from arena_bench.generators.same_image import ROUNDING_LEVELS, levels_apart
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.works import Shot, Work

_ONE_IN = 25
# Few enough to hold in memory, and to waste little on a model that has changed.
_AT_ONCE = 16
# A model's drift is how far two of its own renders are apart. It varies by about this factor.
_DRIFT_SPREAD = 4
# Renders further apart than this are different pictures, not one picture rounded twice.
_MOST_DRIFT_LEVELS = 8
# In half precision a few images go their own way, so some may before any other has matched.
_ERRATIC_ALLOWED = 2
_REMEDY = (
    "give it a new name (a `py:` function's `fingerprint`, or an endpoint's `model_version`), "
    "and its images are rendered anew. The stored ones are kept."
)

Render = Callable[[Sequence[Shot]], list[Image.Image | Rejected]]
# A kind of prompt and what it is about. A model may have changed for one such topic alone.
_Topic = tuple[str, str]


class SpotCheck:
    def __init__(self, store: Store, works: Iterable[Work]) -> None:
        self._store = store
        self._motifs = {motif for work in works for motif in work.motifs}
        self._offered: Counter[_Topic] = Counter()
        self._sampled: Counter[_Topic] = Counter()
        self._renders = self._matched = self._erratic = 0
        # Until renders show otherwise, the same prompt and seed give the same image.
        self.repeatable = True

    def trusted(
        self, found: Mapping[Shot, StoredImage], needs: Iterable[NeededScores], render: Render
    ) -> dict[Shot, StoredImage]:
        """Those of `found` that may be used. Raises InputError if the model has changed."""
        sound = dict(found)
        listed = list(needs)
        against = {need.shot: need.against for need in listed}
        # A user's prompt is also scored against any work that it names, and is theirs all the same.
        against |= {need.shot: () for need in listed if not need.against}
        topics = {shot: self._topics(shot, against[shot]) for shot in found}
        self._offered.update(topic for own in topics.values() for topic in own)
        # Names are hashes, so this order is arbitrary. It is fixed, so no retry can pass by luck.
        untried = {shot: topics[shot] for shot in sorted(found, key=lambda one: found[one].name)}
        doubted: list[_Topic] = []
        while self.repeatable and (sample := self._sample(untried, sound)):
            self._renders += len(sample)
            for (shot, stored), fresh in zip(sample.items(), render(list(sample)), strict=True):
                if self._matches(shot, stored, fresh, render):
                    self._matched += 1
                    continue
                self._erratic += 1
                self._sampled.subtract(topics[shot])  # Another image takes its place.
                doubted += topics[shot]
                if self._erratic > self._matched + _ERRATIC_ALLOWED:
                    self.repeatable = False
                    break
        self.repeatable &= all(self._sampled[topic] for topic in doubted)
        return sound if self.repeatable else {}

    def notes(self) -> Iterator[str]:
        checked = f"{self._renders:,} more images were rendered to check the stored ones"
        if not self.repeatable:
            yield (
                f"{checked}. The model does not repeat an image for the same seed, so nothing can "
                "show that they are still its own. They are kept, but this run rendered new ones."
            )
        elif self._renders:
            yield f"{checked}."

    def _topics(self, shot: Shot, against: Sequence[str]) -> list[_Topic]:
        match against:
            case ():
                # One topic for all of the user's prompts, of which there may be thousands.
                return [("own", "")]
            case (work,) if shot.prompt in self._motifs:
                return [("silent", work)]
            case (challenger, defender):
                return [("challenger", challenger), ("defender", defender)]
        return [("named", shot.prompt)]

    def _sample(
        self, untried: dict[Shot, list[_Topic]], sound: dict[Shot, StoredImage]
    ) -> dict[Shot, Image.Image]:
        """Takes the next images from topics that lack their share. Damaged ones leave `sound`."""
        sample: dict[Shot, Image.Image] = {}
        for shot, topics in list(untried.items()):
            if len(sample) == _AT_ONCE:
                break
            if any(self._sampled[one] * _ONE_IN < self._offered[one] for one in topics):
                del untried[shot]
                if image := self._store.read(sound[shot]):
                    sample[shot] = image
                    self._sampled.update(topics)
                else:
                    del sound[shot]
        return sample

    def _matches(
        self, shot: Shot, stored: Image.Image, fresh: Image.Image | Rejected, render: Render
    ) -> bool:
        """False if the model differs so much from itself that this image shows nothing."""
        if isinstance(fresh, Image.Image) and levels_apart(stored, fresh) <= ROUNDING_LEVELS:
            return True
        # Rounding follows the size of the batch, so these show how much of it this model has.
        batches = [shot], [shot, shot._replace(seed=shot.seed ^ 1)]
        answers = [fresh, *(render(batch)[0] for batch in batches)]
        self._renders += sum(map(len, batches))
        renders = [one for one in answers if isinstance(one, Image.Image)]
        asked = f'"{shot.prompt}" (seed {shot.seed})'
        if isinstance(fresh, Rejected) and not renders:
            raise InputError(
                "The stored images cannot be checked, because the model now gives no valid image "
                f"for {asked}: {fresh.reason.rstrip('.')}. Run again if that was a passing fault. "
                f"If the model has changed, {_REMEDY}"
            )
        gap = min(levels_apart(stored, one) for one in renders)
        drift = max(levels_apart(renders[0], one) for one in renders)
        if gap <= max(ROUNDING_LEVELS, min(_DRIFT_SPREAD * drift, _MOST_DRIFT_LEVELS)):
            return True
        if drift > _MOST_DRIFT_LEVELS or gap <= _DRIFT_SPREAD * drift:
            return False
        raise InputError(
            f"The model is not the one that made the images stored under its name: {asked} now "
            f"gives another picture than the one in {self._store.folder}. Its weights, settings or "
            f"hardware have changed, or another model has the same name. To go on, {_REMEDY}"
        )
