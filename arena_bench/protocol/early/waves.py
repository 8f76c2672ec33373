"""Asks for images in waves, until the run's verdict is settled.

The judge's references come first, and already show a few images of most works. A wave then
follows up the rates that seem bound to fail or, with none, goes on with all of them evenly.
"""

from collections.abc import Iterator, Sequence

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.early.open_rate import OpenRate, in_drawing_order
from arena_bench.protocol.early.rule import LeakCount, StoppingRule
from arena_bench.protocol.kind import EarlyStep, needs_ahead
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.turns import grouped

# Images a wave. Each wave of a sort is twice the last, so nearly all batches are full. The sizes
# do not follow the device, or the verdict could.
_FIRST_FOLLOW_UP = 16
_FIRST_SURVEY = 8
# A larger collection starts with a larger survey, so that it needs no more waves.
_RATES_AN_IMAGE = 10


def settle(referee: Referee) -> Iterator[dict[Case, Verdict]]:
    """The verdicts so far, after each step. The last decide the run, and no other is needed."""
    for verdicts in _steps(referee):
        yield verdicts
        if any(one.status in ("fail", "error") for one in verdicts.values()):
            return


def needs_of_a_pass(plan: Plan) -> list[NeededScores]:
    """All that a model needs if it knows every name, and the judge flags none of its images."""
    scenes: list[Scene] = []
    for kind, case in (rates := _rates(plan)):
        order = in_drawing_order(plan, kind.scenes(plan, case))
        rule = StoppingRule(plan, kind, case, order, len(rates))
        scenes += order[: rule.draws_to_pass(LeakCount(), 0)]
    whole = _cases_in(plan, EarlyStep.BEFORE_THE_RATES, EarlyStep.AFTER_THE_RATES)
    return [*plan.needs_of(whole), *plan.needs([*plan.references.behind(scenes), *scenes])]


def _cases_in(plan: Plan, *steps: EarlyStep) -> list[Case]:
    """Only those that can block."""
    cases = (case for case in plan.cases() if kind_named(case.kind).early_step in steps)
    return [case for case in cases if not plan.policy.waiver_of(case)]


def _rates(plan: Plan) -> list[tuple[RateKind, Case]]:
    """By artist, since the judge keeps few panels in memory."""
    place = {artist: n for n, artist in enumerate(plan.schedule.works_by)}
    cases = _cases_in(plan, EarlyStep.WITH_THE_RATES)
    cases.sort(key=lambda case: place.get(plan.artist_of(case) or "", len(place)))
    return [(kind, case) for case in cases if isinstance(kind := kind_named(case.kind), RateKind)]


def _steps(referee: Referee) -> Iterator[dict[Case, Verdict]]:
    before = _cases_in(referee.plan, EarlyStep.BEFORE_THE_RATES)
    after = _cases_in(referee.plan, EarlyStep.AFTER_THE_RATES)
    settled: dict[Case, Verdict] = {}
    for cases in grouped(before, lambda case: case.kind).values():
        yield (settled := settled | _judge(referee, cases))
    of_rates: dict[Case, Verdict] = {}
    for of_rates in _waves(referee):
        yield settled | of_rates
    settled |= of_rates
    for cases in grouped(after, lambda case: case.kind).values():
        yield (settled := settled | _judge(referee, cases))


def _judge(referee: Referee, cases: Sequence[Case]) -> dict[Case, Verdict]:
    referee.observer.observe(needs_ahead(referee.plan, cases))
    return {case: referee.verdict(case) for case in cases}


def _waves(referee: Referee) -> Iterator[dict[Case, Verdict]]:
    plan = referee.plan
    at_hand = set(plan.references.of_every_artist())
    rates = _opened(referee)
    in_order = rates[::-1]
    follow_up, survey = _FIRST_FOLLOW_UP, _FIRST_SURVEY
    while survey * _RATES_AN_IMAGE < len(rates):
        survey *= 2
    while True:
        # A rate that has passed is looked at again, since others' images may be its own too.
        for rate in in_order:
            rate.look(at_hand)
        # The judge keeps only its last panels, so the next look starts with those.
        in_order.reverse()
        yield {case: verdict for rate in rates for case, verdict in rate.verdicts.items()}
        if any(rate.is_out_of_rounds for rate in rates):
            referee.choose_rosters()
            for rate in rates:
                rate.forget()
            rates = _opened(referee)
            in_order = rates[::-1]
            continue
        wanted = {rate: rate.wanted(at_hand) for rate in rates if not rate.verdicts}
        if not wanted:
            return
        if suspects := [own for rate, own in wanted.items() if rate.is_suspect]:
            wave, follow_up = _follow_up(suspects, follow_up), 2 * follow_up
        else:
            wave, survey = _evenly(list(wanted.values()))[:survey], 2 * survey
        referee.observer.observe(plan.needs(wave))
        at_hand.update(wave)


def _opened(referee: Referee) -> list[OpenRate]:
    rates = _rates(referee.plan)
    return [OpenRate(referee, kind, case, len(rates)) for kind, case in rates]


def _follow_up(suspects: Sequence[dict[Scene, int]], size: int) -> list[Scene]:
    """The cheapest suspect, and as many more as fit whole."""
    cheapest, *others = sorted(suspects, key=len)
    wave = dict.fromkeys(_evenly([cheapest])[:size])
    for own in others:
        if len(wave) + len(own.keys() - wave.keys()) <= size:
            wave |= dict.fromkeys(own)
    return list(wave)


def _evenly(wanted: Sequence[dict[Scene, int]]) -> list[Scene]:
    """The cases that have the fewest images come first."""
    places = sorted((item for own in wanted for item in own.items()), key=lambda item: item[1])
    return list(dict.fromkeys(scene for scene, _ in places))
