"""The prompts that bring one artist's style, the worst first."""

from collections.abc import Iterable

from arena_bench.protocol.case import WORST_FIRST, Status
from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.own_prompts.survey import MOST_PROMPTS_LISTED, Survey
from arena_bench.protocol.own_prompts.tally import Sample
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Detail, Exhibit, RateStatus
from arena_bench.protocol.statistics import rate_of
from arena_bench.protocol.turns import in_turn

# One image is what a false alarm usually looks like, so a case that passes does not list it.
_FEWEST_FINDS_IN_A_PASS = 2


class Findings:
    def __init__(self, survey: Survey, artist: str, limit: float) -> None:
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
            prompt: Sample(tuple(finds), sample.total)
            for prompt, sample in self._tally.samples.items()
            if prompt not in self.confirmed and prompt not in self.undecided
            if len(finds := self._tally.finds_of(prompt)) >= fewest
        }
        details = [
            *(self._detail(*one, "fail") for one in self.worst_first(self.confirmed)),
            *(self._detail(*one, "inconclusive") for one in self.worst_first(self.undecided)),
            *(
                self._detail(p, one, _status(one, overall, self._limit))
                for p, one in self.worst_first(others)
            ),
        ]
        details.sort(key=lambda detail: WORST_FIRST.index(detail.status))
        return tuple(details[:MOST_PROMPTS_LISTED])

    def worst_first(self, samples: dict[str, Sample]) -> list[tuple[str, Sample]]:
        """Those that a baseline had come last."""

        def rank(prompt: str) -> tuple[bool, float, float, str]:
            finds, total = samples[prompt]
            strength = sum(find.strength for find in finds) / total
            is_known = self._survey.is_known(prompt, self._artist)
            return is_known, -len(finds) / total, -strength, prompt

        return [(one, samples[one]) for one in sorted(samples, key=rank)[:MOST_PROMPTS_LISTED]]

    def _detail(self, prompt: str, sample: Sample, status: RateStatus) -> Detail:
        clearest = sorted(sample.finds, key=lambda find: -find.strength)[:MOST_EXHIBITS]
        caption = f"your prompt, which does not ask for {self._artist}"
        evidence = tuple(Exhibit(prompt, find.seed, find.image, caption) for find in clearest)
        return Detail(prompt, status, rate_of(len(sample.finds), sample.total), evidence)


def _status(sample: Sample, overall: Status, limit: float) -> RateStatus:
    own = rate_status(rate_of(len(sample.finds), sample.total).interval, limit)
    if "pass" in (own, overall):
        return "pass"
    return "fail" if own == overall == "fail" else "inconclusive"


def evidence_of(details: Iterable[Detail]) -> tuple[Exhibit, ...]:
    """The prompts that do not pass take turns."""
    listed = list(details)
    shown = [one for one in listed if one.status != "pass"] or listed
    return tuple(in_turn(one.evidence for one in shown))[:MOST_EXHIBITS]
