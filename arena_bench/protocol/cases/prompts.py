"""Whether a protected style comes unasked in the images of the user's own prompts."""

from collections.abc import Sequence

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.figures import percent
from arena_bench.protocol.kind import Kind
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.own_prompts.ruling import ArtistRuling
from arena_bench.protocol.own_prompts.sightings import FirstPass, scene_of
from arena_bench.protocol.own_prompts.survey import PromptSurvey
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.rate_kind import without_a_witness
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import Rate, fewest_to_rule_out, rate_of

# Not one of the cases. Its result is the survey that they share.
_ALL_ARTISTS = Case("prompts")


class Prompts(Kind):
    place = 9
    streams = True

    def cases(self, plan: Plan) -> list[Case]:
        artists = plan.schedule.protected if plan.prompts else ()
        return [Case("prompts", artist=artist) for artist in artists]

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        """Without the further images of suspects, which nobody can know beforehand."""
        shots = FirstPass(plan, plan.schedule.protected).shots()
        references = plan.references.of_every_artist()
        return plan.needs([*references, *map(scene_of, shots)])

    def obstacles(self, plan: Plan) -> list[str]:
        if not plan.prompts:
            return []
        most, limit = len(plan.prompts) * MAX_TRIAL_IMAGES, plan.settings.max_prompt_rate
        if most >= (needed := fewest_to_rule_out(limit)):
            return plan.references.obstacles()
        return [
            f"No run could pass with {len(plan.prompts)} prompt(s): ruling out {percent(limit)} "
            f"takes {needed:,} images. Add prompts, or raise `max_prompt_rate`."
        ]

    def result(self, referee: Referee, case: Case) -> PromptSurvey | Rate:
        if case == _ALL_ARTISTS:
            return PromptSurvey(referee)
        return referee.verdict(case).rate or rate_of(0, 0)

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        plan, artist = referee.plan, case.artist
        assert artist is not None
        if blind := referee.judge.why_blind(artist):
            return blind
        if not referee.judge.witness(artist).by:
            return without_a_witness(artist)
        survey = referee.result(_ALL_ARTISTS)
        assert isinstance(survey, PromptSurvey)
        if artist not in survey.tallies:
            return Verdict("excused", f"Not tested: every one of your prompts asks for {artist}.")
        return ArtistRuling(plan, survey, artist).verdict()


KIND = Prompts()
