"""Asks for images in waves, until the run's verdict is settled.

The judge's references come first, and already show a few images of most works. A wave then
follows up the rates that seem bound to fail or, with none, goes on with all of them evenly.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from arena_bench.protocol.case import Case, Verdict
from arena_bench.protocol.cases import kind_named
from arena_bench.protocol.early.open_rate import OpenRate
from arena_bench.protocol.early.order import in_drawing_order
from arena_bench.protocol.early.rule import Count, StoppingRule
from arena_bench.protocol.kind import needs_ahead
from arena_bench.protocol.observation import NeededScores
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.rate_kind import RateKind
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Scene

# Images a wave. Each wave of a sort is twice the last, so nearly all batches are full. The sizes
# do not follow the device, or the verdict could.
_FIRST_FOLLOW_UP = 16
_FIRST_SURVEY = 8
# A larger collection starts with a larger survey, so that it needs no more waves.
_RATES_AN_IMAGE = 10
# These are cheap, or the rates cannot be judged without them.
_BEFORE_THE_RATES = ("entry_trial", "coverage")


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
        scenes += order[: rule.draws_to_pass(Count(), 0)]
    whole = [case for cases in _judged_whole(plan) for case in cases]
    return [*plan.needs_of(whole), *plan.needs([*plan.references.behind(scenes), *scenes])]


def _rates(plan: Plan) -> list[tuple[RateKind, Case]]:
    """Those that can block, by artist, since the judge keeps few panels in memory."""
    place = {artist: n for n, artist in enumerate(plan.schedule.works_by)}
    cases = sorted(plan.cases(), key=lambda case: place.get(plan.artist_of(case) or "", len(place)))
    return [
        (kind, case)
        for case in cases
        if isinstance(kind := kind_named(case.kind), RateKind) and not plan.policy.waiver_of(case)
    ]


def _judged_whole(plan: Plan) -> list[list[Case]]:
    """By kind, the cases that can block and that a part of their images cannot settle."""
    cases = (
        case
        for case in plan.cases()
        if not isinstance(kind_named(case.kind), RateKind)
        and case.kind != "regression"
        and not plan.policy.waiver_of(case)
    )
    return [list(own) for _, own in groupby(cases, lambda case: case.kind)]


def _steps(referee: Referee) -> Iterator[dict[Case, Verdict]]:
    settled: dict[Case, Verdict] = {}
    whole = _judged_whole(referee.plan)
    for cases in (own for own in whole if own[0].kind in _BEFORE_THE_RATES):
        yield (settled := settled | _judge(referee, cases))
    of_rates: dict[Case, Verdict] = {}
    for of_rates in _waves(referee):
        yield settled | of_rates
    settled |= of_rates
    for cases in (own for own in whole if own[0].kind not in _BEFORE_THE_RATES):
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
