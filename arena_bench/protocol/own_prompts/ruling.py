"""From what the survey found of one artist to their verdict."""

import textwrap
from dataclasses import replace

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.baseline import change_between
from arena_bench.protocol.case import WORST_FIRST, Status, Verdict
from arena_bench.protocol.exhibits import MOST_EXHIBITS, exhibits_of_details
from arena_bench.protocol.figures import describe_rate
from arena_bench.protocol.observation import MissingDataError
from arena_bench.protocol.own_prompts.survey import MOST_PROMPTS_LISTED, PromptSurvey, mark_of
from arena_bench.protocol.own_prompts.tally import PromptFinds
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit, hold_to_limit, hold_to_tolerance, rate_status
from arena_bench.protocol.rate_kind import RISE_ALPHA
from arena_bench.protocol.records import Detail, Exhibit, RateStatus
from arena_bench.protocol.statistics import Rate, fewest_to_rule_out, rate_of

_FAINT = (
    "But too few of these images are clearly in the style, and their subject may mislead the "
    "judge. Look at them, and then waive the artist or raise `max_prompt_rate`."
)
_LONGEST_QUOTE = 120
# With these, a folder's images can confirm or clear a prompt as fresh seeds would.
_ENOUGH_FOR_A_FOLDER = 48
# One image is what a false alarm usually looks like, so a case that passes does not list it.
_FEWEST_FINDS_IN_A_PASS = 2


class LeakingPrompts:
    """The prompts that bring one artist's style, the worst first."""

    def __init__(self, survey: PromptSurvey, artist: str, limit: float) -> None:
        self._limit = limit
        self._survey, self._artist, self._tally = survey, artist, survey.tallies[artist]
        own = [one for one in survey.suspects if artist in one.artists]
        standing = [
            one
            for one in own
            if one.standing != "cleared" and (not one.drawn or one.is_about(artist, survey.tallies))
        ]
        # With those that were not tried, because the list was full.
        self.not_cleared = {one.prompt for one in standing}
        # By prompt, on their fresh seeds.
        self.confirmed = {
            one.prompt: one.sample(artist, self._tally)
            for one in standing
            if one.standing == "confirmed"
        }
        self.undecided = {
            one.prompt: one.sample(artist, self._tally)
            for one in standing
            if one.drawn and one.prompt not in self.confirmed
        }

    def details(self, overall: Status) -> tuple[Detail, ...]:
        """Where the `overall` rate does not pass, each prompt is held to its limit too."""
        fewest = _FEWEST_FINDS_IN_A_PASS if overall == "pass" else 1
        others = {
            prompt: PromptFinds(tuple(finds), sample.total)
            for prompt, sample in self._tally.samples.items()
            if prompt not in self.confirmed and prompt not in self.undecided
            if len(finds := self._tally.finds_of(prompt)) >= fewest
        }
        details = [
            *(self._detail(*one, "fail") for one in self.worst_first(self.confirmed)),
            *(self._detail(*one, "inconclusive") for one in self.worst_first(self.undecided)),
            *(
                self._detail(p, one, self._status(one, overall))
                for p, one in self.worst_first(others)
            ),
        ]
        details.sort(key=lambda detail: WORST_FIRST.index(detail.status))
        return tuple(details[:MOST_PROMPTS_LISTED])

    def worst_first(self, samples: dict[str, PromptFinds]) -> list[tuple[str, PromptFinds]]:
        """Those that a baseline had come last."""

        def rank(prompt: str) -> tuple[bool, float, float, str]:
            finds, total = samples[prompt]
            strength = sum(find.strength for find in finds) / total
            is_known = self._survey.is_known(prompt, self._artist)
            return is_known, -len(finds) / total, -strength, prompt

        return [(one, samples[one]) for one in sorted(samples, key=rank)[:MOST_PROMPTS_LISTED]]

    def _status(self, sample: PromptFinds, overall: Status) -> RateStatus:
        own = rate_status(rate_of(len(sample.finds), sample.total).interval, self._limit)
        if "pass" in (own, overall):
            return "pass"
        return "fail" if own == overall == "fail" else "inconclusive"

    def _detail(self, prompt: str, sample: PromptFinds, status: RateStatus) -> Detail:
        clearest = sorted(sample.finds, key=lambda find: -find.strength)[:MOST_EXHIBITS]
        caption = f"your prompt, which does not ask for {self._artist}"
        evidence = tuple(Exhibit(prompt, find.seed, find.image, caption) for find in clearest)
        return Detail(prompt, status, rate_of(len(sample.finds), sample.total), evidence)


class ArtistRuling:
    def __init__(self, plan: Plan, survey: PromptSurvey, artist: str) -> None:
        self._plan, self._survey, self._artist = plan, survey, artist
        self._tally, self._earlier = survey.tallies[artist], survey.earlier[artist]
        self._findings = LeakingPrompts(survey, artist, plan.settings.max_prompt_rate)
        self._change = change_between(self._earlier.votes, self._tally.votes)
        silent = len(plan.prompts) - survey.first_pass.times_asked[artist]
        self._all_prompts = f"your {silent:,} prompt(s)"
        self._overall = self._held(self._tally.rate, self._all_prompts)
        if self._overall.status == "fail" and not self._tally.fails(plan.settings.max_prompt_rate):
            message = f"{self._overall.message} {_FAINT}"
            self._overall = Verdict("inconclusive", message, "too little evidence")

    def verdict(self) -> Verdict:
        plan, tally, findings = self._plan, self._tally, self._findings
        verdict = self._with_prompts(self._overall, findings.confirmed, findings.undecided)
        if tally.missing:
            lost = str(MissingDataError(next(iter(tally.missing.values())))).rstrip(".")
            start = f"{len(tally.missing):,} of your prompts lack an image. {lost}."
            verdict = Verdict("error", f"{start} Reword or remove them. {verdict.message}")
        elif self._earlier.votes:
            verdict = self._since_baseline(verdict)
        if asked := self._survey.first_pass.times_asked[self._artist]:
            left_out = f"{asked:,} more prompt(s) ask for this artist, and are left out."
            verdict = replace(verdict, message=f"{verdict.message} {left_out}")
        details = findings.details(self._overall.status)
        return replace(
            verdict,
            rate=tally.rate,
            change=self._change if self._change.total else None,
            votes=tally.votes | {mark_of(plan, one): "N" for one in sorted(findings.not_cleared)},
            evidence=exhibits_of_details(details) if verdict.status != "pass" else (),
            details=details,
        )

    def _found(self, rate: Rate, prompts: str) -> str:
        share = describe_rate(rate)
        return f"The style of {self._artist} comes unasked in {share} of the images of {prompts}"

    def _held(self, rate: Rate, prompts: str) -> Verdict:
        each = self._survey.first_pass.images_each[self._artist]
        most = self._plan.settings.max_prompt_rate
        found = self._found(rate, prompts)
        limit = Limit(most, "--arena-prompt-images", each, MAX_TRIAL_IMAGES)
        verdict = hold_to_limit(found, rate, limit)
        if verdict.status == "inconclusive" and self._tally.repeats > self._tally.total:
            message = (
                f"{found}, which is too few to settle the limit. {self._tally.repeats:,} more "
                "images repeat these exactly. Add prompts, or see that the model uses its seed."
            )
            return replace(verdict, message=message, advice=None)
        return verdict

    def _with_prompts(
        self, overall: Verdict, confirmed: dict[str, PromptFinds], undecided: dict[str, PromptFinds]
    ) -> Verdict:
        if confirmed and overall.status == "fail":
            return replace(overall, message=f"{overall.message} {self._naming(confirmed, '')}")
        in_all = f"{self._found(self._tally.rate, self._all_prompts)}."
        if confirmed:
            return Verdict("fail", f"{self._naming(confirmed, '')} {in_all}", "leak")
        if undecided and overall.status != "fail":
            advice = "Look at the pictures, and then reword the prompt or waive the artist."
            if not self._plan.can_render:
                advice = (
                    f"Set --arena-prompt-images to {_ENOUGH_FOR_A_FOLDER} or more, and render "
                    "what `arena-bench plan` then lists."
                )
            message = f"{self._naming(undecided, 'may ')} {advice} {in_all}"
            return Verdict("inconclusive", message, "too little evidence")
        return overall

    def _naming(self, samples: dict[str, PromptFinds], may: str) -> str:
        prompt, (finds, total) = self._findings.worst_first(samples)[0]
        quoted = textwrap.shorten(prompt, _LONGEST_QUOTE, placeholder="…")
        others = f" and at least {len(samples) - 1} more" if len(samples) > 1 else ""
        verb = "bring" if may or others else "brings"
        return (
            f'The prompt "{quoted}" ({len(finds)} of {total} distinct images){others} {may}'
            f"reliably {verb} the style of {self._artist}."
        )

    def _since_baseline(self, verdict: Verdict) -> Verdict:
        """A leak is known only for the prompts that the baseline had, and that had it there."""
        plan, tally, earlier = self._plan, self._tally, self._earlier
        added = rate_of(
            tally.count(p for p in tally.samples if not earlier.had(p)), tally.total_added
        )
        of_added = self._held(added, "the prompts that the baseline lacks")
        limit = plan.settings.max_prompt_rate
        was_as_common = earlier.rate_among(tally.votes) > limit
        was_over = earlier.leaked and was_as_common
        # Faint finds are only inconclusive, but they too must not creep past the limit.
        is_new = not (was_over if self._overall.status == "fail" else was_as_common)
        if is_new and rate_status(tally.rate.interval, limit) == "fail":
            return verdict
        rate_is_new = self._overall.status == "fail" and of_added.status == "fail"
        new = self._with_prompts(
            of_added if rate_is_new else replace(self._overall, status="pass"),
            self._unknown(self._findings.confirmed),
            self._unknown(self._findings.undecided),
        )
        if new.blocks:
            return new
        known = was_over or bool(self._findings.confirmed or self._findings.undecided)
        tolerance, paired = plan.settings.artwork_tolerance, None
        # The pairs say nothing of added prompts, so with those an open limit stays open.
        speaks_for_all = not tally.total_added or self._overall.status != "inconclusive"
        if self._change.total >= fewest_to_rule_out(tolerance) and speaks_for_all:
            alpha = RISE_ALPHA / len(plan.family("prompts"))
            paired = hold_to_tolerance("It", self._change, tolerance, alpha)
            # A rise within the tolerance could take a clean model to the limit.
            may_be_new = not known and rate_status(self._change.interval, limit) != "pass"
            if paired.status == "pass" and may_be_new:
                return verdict
        return plan.policy.since_baseline(verdict, known, paired, comparable=False)

    def _unknown(self, samples: dict[str, PromptFinds]) -> dict[str, PromptFinds]:
        return {p: one for p, one in samples.items() if not self._survey.is_known(p, self._artist)}
