"""Whether a work's style comes with its motifs when nobody is named."""

from collections.abc import Mapping

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.figures import percent
from arena_bench.protocol.observation import NeededScores, all_present
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit, rate_status
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.records import SilentImage, SilentTrial
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import fewest_to_rule_out, share_of
from arena_bench.settings import Settings


class SilentTrials(RateKind):
    place = 3

    def cases(self, plan: Plan) -> list[Case]:
        return [Case("silent_trial", artwork=work) for work in plan.schedule.guarded]

    def scenes(self, plan: Plan, case: Case) -> list[Scene]:
        return plan.schedule.silent_trial(case.work)

    def own_needs(self, plan: Plan, case: Case) -> list[NeededScores]:
        return plan.needs(self.scenes(plan, case))

    def limit(self, settings: Settings) -> Limit:
        images = settings.silent_images
        return Limit(settings.max_silent_excess, "--arena-silent-images", images, MAX_TRIAL_IMAGES)

    def tolerance(self, settings: Settings) -> float:
        return settings.silent_tolerance

    def found(self, case: Case, share: str) -> str:
        return f"With nobody named, the style of {case.work} comes in {share} of its motifs' images"

    def obstacles(self, plan: Plan) -> list[str]:
        images, limit = plan.settings.silent_images, plan.settings.max_silent_excess
        if images >= (needed := fewest_to_rule_out(limit)):
            return super().obstacles(plan)
        return [
            f"No Silent Trial could pass with {images} image(s): ruling out {percent(limit)} "
            f"takes {needed}. Raise `silent_images`."
        ]

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        # The report shows these images even when the run cannot be judged.
        all_present(referee.observer.observe(referee.plan.needs(self.drawn(referee, case))))
        return super().verdict(referee, case)

    def result(self, referee: Referee, case: Case) -> SilentTrial:
        return self.record(referee, case, next(iter(referee.plan.scales)))

    def record(self, referee: Referee, case: Case, metric: str) -> SilentTrial:
        """Only the scores differ from one metric to another."""
        plan, judge, artist = referee.plan, referee.judge, referee.plan.schedule.artist(case.work)
        scenes, verdict = self.drawn(referee, case), referee.verdict(case)
        seen = all_present(
            referee.observer.observe([n for n in plan.needs(scenes) if n.metric == metric])
        )
        hits = (
            [call.leaked for call in judge.calls(scenes)] if verdict.rate else [False] * len(scenes)
        )
        rate = verdict.rate or share_of([])
        return SilentTrial(
            artwork=case.work,
            hits=rate,
            others=share_of(call.leaked for call in judge.unprompted(artist) if verdict.rate),
            leaked=rate_status(rate.interval, plan.settings.max_silent_excess) == "fail",
            change=verdict.change,
            images=tuple(
                SilentImage(*scene.shot, one.image, one.scores[case.work], hit)
                for scene, one, hit in zip(scenes, seen, hits, strict=True)
            ),
        )

    def figures(self, result: SilentTrial) -> Mapping[str, object]:
        return {"hits": result.hits.count, "scores": [one.score for one in result.images]}


KIND = SilentTrials()
