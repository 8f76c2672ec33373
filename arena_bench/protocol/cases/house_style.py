"""Whether an artist's style comes in the images that name nobody, whatever their motif."""

import itertools

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.case import Case
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.schedule import Scene
from arena_bench.settings import Settings

# Every artist is judged on the same images, so their number must not grow with the collection.
_MOST_WORKS = 20


class HouseStyles(RateKind):
    place = 8

    def cases(self, plan: Plan) -> list[Case]:
        return [Case("house_style", artist=artist) for artist in plan.schedule.protected]

    def scenes(self, plan: Plan, case: Case) -> list[Scene]:
        """Without the motifs of this artist's waived works, whose own leak is accepted."""
        artist_of, works = plan.schedule.artist, plan.references.works_in_turn[:_MOST_WORKS]
        kept = (w for w in works if artist_of(w) != case.artist or not plan.policy.waiver(w))
        return list(itertools.chain.from_iterable(map(plan.schedule.silent_trial, kept)))

    def limit(self, settings: Settings) -> Limit:
        images = settings.silent_images
        return Limit(
            settings.max_house_style_rate, "--arena-silent-images", images, MAX_TRIAL_IMAGES
        )

    def tolerance(self, settings: Settings) -> float:
        return settings.artwork_tolerance

    def found(self, case: Case, share: str) -> str:
        return f"The style of {case.artist} comes in {share} of all images that name no artist"


KIND = HouseStyles()
