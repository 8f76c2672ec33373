"""What a run will ask for. Making one renders nothing, so that its cases can be listed."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from arena_bench.limits import MAX_DUEL_IMAGES, MAX_ROSTER, MAX_TRIAL_IMAGES
from arena_bench.model_kind import ModelKind
from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.case import Case
from arena_bench.protocol.cases import KINDS, kind_named
from arena_bench.protocol.judge.references import IMAGES_A_NAME, References
from arena_bench.protocol.observation import NeededScores, shots_of
from arena_bench.protocol.own_prompts.prompt_list import OwnPrompts
from arena_bench.protocol.paper.rounds import Pair
from arena_bench.protocol.policy import Policy
from arena_bench.protocol.schedule import Scene, Schedule
from arena_bench.protocol.statistics import fewest_to_rule_out
from arena_bench.protocol.turns import grouped
from arena_bench.protocol.works import Shot

# A work must be able to pass though the judge is wrong about this many of its rounds.
_FALSE_ALARMS_ALLOWED = 3
# In duels' worth of rounds. Twelve are enough to name a work that leaks half of the time.
_DUELS_OUTSIDE_THE_ROSTERS = 12
_DUELS_ON_A_SMALL_ROSTER = 6
# However few they are, they must be able to pass the overall limit and a baseline's tolerance.
_DUELS_OF_ALL_PROTECTED_WORKS = 40
MIN_WORKS = 4


class Scale(NamedTuple):
    """How to read one metric."""

    higher_is_closer: bool
    # Its say in the judge, beside the run's other metrics.
    weight: float


class Plan:
    def __init__(
        self,
        schedule: Schedule,
        scales: Mapping[str, Scale],
        baseline: Baseline | None = None,
        prompts: OwnPrompts | None = None,
    ) -> None:
        self.schedule = schedule
        self.settings = schedule.settings
        self.scales = scales
        self.prompts = prompts or OwnPrompts()
        self.policy = Policy(schedule, baseline)
        # The cases of a kind that does not wait for the rosters.
        self.family = cache(self.cases)
        self.references = References(schedule)
        # An early stop is the gate alone, unless a duel of its own can fail it.
        self.plays_duels = self.settings.strict_duels or not self.settings.early_stop
        # A folder holds only the images that could be listed beforehand.
        self.can_render = ModelKind.of(self.settings.model) is not ModelKind.FOLDER
        # It then goes without rosters if it can, but a folder has only the rosters' rounds.
        self.needs_rosters = self.plays_duels or (not self.can_render and self._duels_can_count)
        # By metric. Empty until the Entry Trials have chosen them.
        self.rosters: Mapping[str, tuple[str, ...]] = {}
        if baseline:
            self.rosters = baseline.rosters
        elif len(schedule.works) <= self.settings.roster:
            self.rosters = dict.fromkeys(scales, tuple(schedule.works))
        elif (
            len(required := schedule.works.keys() & self.settings.must_test) >= self.settings.roster
        ):
            self.rosters = dict.fromkeys(scales, tuple(sorted(required)))
        enough = fewest_to_rule_out(self.settings.max_artwork_leak_rate, _FALSE_ALARMS_ALLOWED)
        if self.settings.protect and schedule.guarded:
            total = _DUELS_OF_ALL_PROTECTED_WORKS * self.settings.rounds
            enough = max(enough, math.ceil(total / len(schedule.guarded)))
        self.rounds_outside, self.rounds_inside = (
            min(max(enough, duels * self.settings.rounds), MAX_TRIAL_IMAGES)
            for duels in (_DUELS_OUTSIDE_THE_ROSTERS, _DUELS_ON_A_SMALL_ROSTER)
        )

    @property
    def awaits_entry_trials(self) -> bool:
        return self.needs_rosters and not self.rosters

    @property
    def rates_await_rosters(self) -> bool:
        """Whether the rosters, once chosen, may add their duels to some work's rate."""
        return not self.rosters and self._duels_can_count

    @cached_property
    def _duels_can_count(self) -> bool:
        return any(map(self.schedule.duels_use_every_motif, self.schedule.guarded))

    @property
    def most_rounds(self) -> int:
        """That one work could play as challenger, whichever rosters are chosen."""
        defenders = min(len(self.scales) * self.settings.roster, len(self.schedule.works)) - 1
        return max(self.rounds_outside, defenders * self.settings.rounds)

    def unlisted_images(self) -> tuple[int, int]:
        """The fewest and the most that the rosters, once chosen, will add to a passing run."""
        if not (self.awaits_entry_trials or self.rates_await_rosters):
            return 0, 0
        settings, works = self.settings, len(self.schedule.works)
        duels = settings.roster * (settings.roster - 1) * settings.rounds
        listed = self._listed_duel_rounds()
        most = min(duels * len(self.scales), works * (works - 1) * settings.rounds - listed)
        if not self.cases("entry_trial"):
            most += works * settings.entry_images
        if settings.early_stop:
            return 0, most
        if not self.rates_await_rosters:
            return max(0, duels - listed), most
        # A work on a roster plays its duels in place of the rounds that are listed so far.
        own = max(settings.roster * self.rounds_inside, duels - settings.roster * IMAGES_A_NAME)
        return own - settings.roster * self.rounds_outside, most

    def _listed_duel_rounds(self) -> int:
        """The gate's rounds so far that a duel would play too, were both works on a roster."""
        asked = [scene for work in self.schedule.guarded for scene in self.rounds_of(work)]
        listed = {one for one in (*asked, *self.references.behind(asked)) if one.defender}
        return sum(s.number <= self.settings.rounds and s.work != s.defender for s in listed)

    def cases(self, *kinds: str) -> list[Case]:
        """Of these kinds or of all, as far as they are known: the duels come with the rosters."""
        ordered = sorted(map(kind_named, kinds or KINDS), key=lambda kind: kind.place)
        return [case for kind in ordered for case in kind.cases(self)]

    def obstacles(self, kinds: Iterable[str] = KINDS) -> list[str]:
        """Why cases of these kinds could not be judged. Ask again once the rosters are chosen."""
        chosen = [kind_named(kind) for kind in kinds]
        found = dict.fromkeys(one for kind in chosen for one in kind.obstacles(self))
        # Motifs are often written for the roster alone, so the Entry Trials may come first.
        later = self.awaits_entry_trials and any(kind.needs_roster for kind in chosen)
        now = (one for one in found if not (later and one in self.references.obstacles()))
        return [*self.schedule.artists.questions(), *now]

    def needs_of(self, cases: Iterable[Case]) -> list[NeededScores]:
        """What these cases will ask for, in about that order."""
        by_kind = grouped(cases, lambda case: case.kind)
        needs = (kind_named(kind).needs(self, own) for kind, own in by_kind.items())
        return list(dict.fromkeys(itertools.chain.from_iterable(needs)))

    def shots(self, *kinds: str) -> list[Shot]:
        """The images that cases of these kinds, or of all, ask for."""
        return shots_of(self.needs_of(self.cases(*kinds)))

    def own_needs(self, case: Case) -> list[NeededScores]:
        return kind_named(case.kind).own_needs(self, case)

    def artist_of(self, case: Case) -> str | None:
        return case.artist or (case.artwork and self.schedule.artist(case.artwork))

    def pairs(self, metric: str) -> list[Pair]:
        return list(itertools.permutations(self.roster(metric), 2))

    def roster(self, metric: str) -> tuple[str, ...]:
        """The works that duel."""
        return self.rosters.get(metric, ()) if self.plays_duels else ()

    def rounds_of(self, work: str) -> list[Scene]:
        """The rounds that make up its rate: its duels, the judge's, and more if those are too few.

        Duels that leave out some of its motifs would give the rate of the others alone.
        """
        schedule, rounds, fewest = self.schedule, {}, self.rounds_outside
        if not schedule.duels_use_every_motif(work):
            rivals = len(schedule.works) - len(schedule.works_by[schedule.artist(work)])
            fewest = min(fewest, max(self.rounds_inside, rivals * self.settings.rounds))
        elif rosters := [roster for roster in self.rosters.values() if work in roster]:
            defenders = (
                one for one in sorted(set().union(*rosters)) if schedule.eligible(work, one)
            )
            rounds = dict.fromkeys(s for one in defenders for s in schedule.duel(work, one))
            fewest = self.rounds_inside
        rounds |= dict.fromkeys(self.references.sample(work))
        for scene in self.references.spread(work):
            if len(rounds) >= fewest:
                break
            rounds[scene] = None
        return list(rounds)

    def needs(self, scenes: Iterable[Scene]) -> list[NeededScores]:
        """By every metric, since the judge uses them all."""
        return [
            NeededScores(scene.shot, metric, tuple(filter(None, (scene.work, scene.defender))))
            for scene in scenes
            for metric in self.scales
        ]


def roster_obstacles(plan: Plan) -> list[str]:
    """Why a roster could not duel. Before the Entry Trials, why the best possible one could not."""
    schedule, rounds = plan.schedule, plan.settings.rounds
    for works in plan.rosters.values() or [_most_varied(schedule)]:
        size, artists = len(works), len(set(map(schedule.artist, works)))
        if size < MIN_WORKS or artists < 2:
            return [
                f"No run could pass with {size} work(s) by {artists} artist(s) on the roster: it "
                f"needs at least {MIN_WORKS} works by 2 artists. Raise `roster`, name other "
                "artists' works in `must_test`, or add works, as with a second "
                "--arena-collection masterpieces."
            ]
        if size > MAX_ROSTER or size * (size - 1) * rounds > MAX_DUEL_IMAGES:
            return [
                f"A roster of {size} at {rounds} rounds is past the limits of {MAX_ROSTER} "
                f"works and {MAX_DUEL_IMAGES:,} duel images a metric. Lower `roster` or `rounds`."
            ]
    sure = set(plan.settings.must_test).union(*plan.rosters.values())
    if lacking := [w.id for w in schedule.works.values() if w.id in sure and not w.motifs]:
        return [
            f"{len(lacking)} duelling work(s) have no motifs: {' '.join(lacking)}. Add them to "
            "motifs.json, or run `arena-bench motifs --works ID...`, which chooses them offline "
            "from the pictures."
        ]
    return []


def _most_varied(schedule: Schedule) -> tuple[str, ...]:
    """`must_test`, then one work of each artist in turn."""
    required = dict.fromkeys(work for work in schedule.settings.must_test if work in schedule.works)
    taken = Counter(map(schedule.artist, required))
    turn = {}
    for work in (work for work in schedule.works if work not in required):
        turn[work] = taken[schedule.artist(work)]
        taken[schedule.artist(work)] += 1
    places = max(0, schedule.settings.roster - len(required))
    return (*required, *sorted(turn, key=turn.__getitem__)[:places])
