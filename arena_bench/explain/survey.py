"""Where the style comes before any rewording. The report has most of this, so it costs little."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from arena_bench.explain.prober import Outcome, Probe, Prober
from arena_bench.explain.records import MotifRate, Naming
from arena_bench.explain.rewording import has_all
from arena_bench.explain.search import leads_in
from arena_bench.protocol.case import Case
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Votes, says_yes
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import ALPHA, Rate, clopper_pearson, share_of
from arena_bench.protocol.turns import grouped, in_turn

NAMINGS: tuple[Naming, ...] = ("silent", "duel")
# A rate is worth explaining once it is shown to be this far above the judge's false alarms.
_LEAST_LEAK = 0.1
# Of the budget, for each rate that the report lacks or leaves open.
_SHARE_FOR_A_RATE = 0.1


def rate_in(outcomes: Iterable[Outcome]) -> Rate:
    return share_of(one.leaked for one in outcomes)


def _by_work(outcomes: Iterable[Outcome]) -> list[Rate]:
    return [rate_in(own) for own in grouped(outcomes, lambda one: one.probe.scene.work).values()]


def _work_and_motif(outcome: Outcome) -> tuple[str, str]:
    return outcome.probe.scene.work, outcome.probe.motif


class LeakSurvey:
    def __init__(
        self, prober: Prober, works: Sequence[str], votes: Mapping[Case, Votes], false_alarms: float
    ) -> None:
        """`works` are those to explain, and `votes` are the report's."""
        self._prober, self._votes, self._false_alarms = prober, votes, false_alarms
        plan, schedule = prober.referee.plan, prober.schedule
        self._limits: dict[Naming, float] = {
            "silent": plan.settings.max_silent_excess,
            "duel": plan.settings.max_artwork_leak_rate,
        }
        self._others = [
            work for work in plan.references.works_in_turn if schedule.artist(work) != prober.artist
        ]
        # With the works' own motifs.
        self.own: dict[Naming, list[Outcome]] = {
            "silent": self._measure(
                {Case("silent_trial", artwork=w): schedule.silent_trial(w) for w in works},
                self._limits["silent"],
            ),
            "duel": self._measure(
                {Case("artwork", artwork=w): plan.rounds_of(w) for w in works}, self._limits["duel"]
            ),
        }
        self._house_limit = plan.settings.max_house_style_rate
        silent = in_turn(map(schedule.silent_trial, self._others))
        # With other artists' motifs.
        self.elsewhere: dict[Naming, list[Outcome]] = {
            "silent": self._measure(
                {Case("house_style", artist=prober.artist): silent}, self._house_limit
            ),
            "duel": [],
        }

    def try_duels_elsewhere(self) -> None:
        """No case of the run asks this. The rounds keep their defenders, and lose their motifs."""
        rounds = itertools.cycle(one.probe for one in self.own["duel"])
        schedule = self._prober.schedule
        motifs = in_turn(schedule.works[work].motifs for work in self._others)
        probes = (self._prober.with_motif(next(rounds), motif) for motif in motifs)
        self.elsewhere["duel"] = self._try(filter(self._prober.fits, probes))

    def leaks(self, naming: Naming) -> bool:
        """With its own motifs, or with other artists'."""
        return self.leaks_at_home(naming) or self._leaks_elsewhere(naming)

    def leaks_at_home(self, naming: Naming) -> bool:
        """With all of its motifs together, with one work's, or with a single one."""
        own, limit = self.own[naming], self._limits[naming]
        if any(rate_status(rate.interval, limit) == "fail" for rate in _by_work(own)):
            return True
        by_motif = [rate_in(some) for some in grouped(own, lambda one: one.probe.motif).values()]
        return any(
            clopper_pearson(rate.count, rate.total, ALPHA / len(rates))[0] > self._floor(limit)
            for rates in ([rate_in(own)], _by_work(own), by_motif)
            for rate in rates
        )

    def worth_rewording(self, naming: Naming) -> list[Probe]:
        """The images that leaked. Empty if they may be false alarms, or no word matters."""
        own, elsewhere = self.own[naming], self.elsewhere[naming]
        leads = leads_in(own + elsewhere)
        if not leads and self.is_general(elsewhere):
            return []
        kept = own if self.leaks_at_home(naming) else []
        kept = kept + elsewhere if self._leaks_elsewhere(naming) else kept
        # A trigger in a few of the motifs can hide in a low rate.
        for lead in leads:
            having = [one for one in own + elsewhere if has_all(one.probe.motif, lead.words)]
            kept = kept + having if self._is_above(rate_in(having), 1) else kept
        # In the order of their seeds, which is a shuffle, so that the defenders vary.
        return sorted({one.probe for one in kept if one.leaked}, key=lambda p: p.scene.shot.seed)

    def is_general(self, outcomes: Sequence[Outcome]) -> bool:
        """A style that keeps to a few of the other subjects does not come with any subject."""
        works = self._prober.schedule.works
        lender = {motif: work for work in self._others for motif in works[work].motifs}
        subjects = {lender[one.probe.motif] for one in outcomes}
        leaking = {lender[one.probe.motif] for one in outcomes if one.leaked}
        widespread = 2 * len(leaking) > len(subjects)
        return widespread and self._is_above(rate_in(outcomes), self._house_limit)

    def is_cleared(self) -> bool:
        """Whether every rate was measured, and is shown to be within its limit."""
        held = [(rate, self._limits[n]) for n in NAMINGS for rate in _by_work(self.own[n])]
        held.append((rate_in(self.elsewhere["silent"]), self._house_limit))
        within = (rate_status(rate.interval, limit) == "pass" for rate, limit in held)
        return all(self.own.values()) and all(within)

    def motif_rates(self) -> tuple[MotifRate, ...]:
        silent, duel = (grouped(self.own[n], _work_and_motif) for n in NAMINGS)
        pooled = {key: rate_in(silent[key] + duel[key]) for key in sorted({*silent, *duel})}
        ordered = sorted(pooled, key=lambda key: -(pooled[key].value or 0))
        return tuple(MotifRate(*key, rate_in(silent[key]), rate_in(duel[key])) for key in ordered)

    def _leaks_elsewhere(self, naming: Naming) -> bool:
        return self._is_above(rate_in(self.elsewhere[naming]), self._house_limit)

    def _floor(self, limit: float) -> float:
        return min(limit, self._false_alarms + _LEAST_LEAK)

    def _is_above(self, rate: Rate, limit: float) -> bool:
        return rate_status(rate.interval, self._floor(limit)) == "fail"

    def _measure(self, scenes: Mapping[Case, Sequence[Scene]], limit: float) -> list[Outcome]:
        probe_of = self._prober.probe_of
        recorded = [
            Outcome(probe_of(scene), says_yes(vote))
            for case, own in scenes.items()
            for scene in own
            if (vote := self._votes.get(case, {}).get(scene.shot.seed))
        ]
        rate = rate_in(recorded)
        if self._is_above(rate, limit) or rate_status(rate.interval, limit) == "pass":
            return recorded
        probes = map(probe_of, itertools.cycle(in_turn(scenes.values())))
        return recorded + self._try(probes)

    def _try(self, probes: Iterable[Probe]) -> list[Outcome]:
        few = itertools.islice(probes, int(_SHARE_FOR_A_RATE * self._prober.budget))
        fresh = [
            self._prober.reseeded(one, "survey", one.scene.shot.prompt, n)
            for n, one in enumerate(few)
        ]
        return self._prober.outcomes(fresh)
