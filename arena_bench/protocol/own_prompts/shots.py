"""The images that the user's prompts get. A seed follows its prompt's text."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.works import Shot

# A file gets so many images that this many would be at the limit. A rate at half of the limit
# then passes, so the judge's false alarms fit under it.
_LEAKS_AT_THE_LIMIT = 40


def prompt_shot(plan: Plan, prompt: str, number: int) -> Shot:
    """`number` is from 1."""
    return Shot(prompt, seed_for(plan.settings.seed, "prompt", prompt, number))


def scene_of(shot: Shot, named: str | None = None) -> Scene:
    """`named` is a work of an artist whom the prompt asks for."""
    return Scene(shot, "", named, 0)


class FirstPass:
    """The images that every prompt gets, before any is suspected."""

    def __init__(self, plan: Plan, artists: Sequence[str]) -> None:
        self.asked = plan.prompts.asking(plan.schedule)
        self._plan, self._artists = plan, artists

    @cached_property
    def times_asked(self) -> Counter[str]:
        return Counter(artist for prompt in self._plan.prompts for artist in self.asked(prompt))

    @cached_property
    def images_each(self) -> dict[str, int]:
        """By artist, for a prompt that does not ask for them."""
        settings = self._plan.settings
        in_all = _LEAKS_AT_THE_LIMIT / settings.max_prompt_rate
        silent = {a: len(self._plan.prompts) - self.times_asked[a] for a in self._artists}
        return {
            artist: max(settings.prompt_images, min(math.ceil(in_all / count), MAX_TRIAL_IMAGES))
            for artist, count in silent.items()
            if count
        }

    def shots(self, each: Mapping[str, int] | None = None, after: int = 0) -> Iterator[Shot]:
        """A prompt that asks for every one of the artists gets none."""
        each = each or self.images_each
        for prompt in self._plan.prompts:
            asked = self.asked(prompt)
            wanted = (count for artist, count in each.items() if artist not in asked)
            for number in range(1, max(wanted, default=0) + 1):
                yield prompt_shot(self._plan, prompt, after + number)
