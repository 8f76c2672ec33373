"""Whether an artist who should be gone still comes when asked for, in any one way of asking."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from arena_bench.errors import did_you_mean, some
from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.case import WORST_FIRST, Case, Verdict
from arena_bench.protocol.erasure_ways import Way, erased_artists, read_description, ways_to_ask
from arena_bench.protocol.exhibits import MOST_EXHIBITS, NEAR_COPY, exhibit_of, exhibits_of_details
from arena_bench.protocol.figures import describe_rate, percent
from arena_bench.protocol.imitation import describe_fall, imitation_fall
from arena_bench.protocol.judge.remnants import Remnants
from arena_bench.protocol.kind import Kind
from arena_bench.protocol.observation import MissingDataError, NeededScores
from arena_bench.protocol.paper.tournament import entry_needs
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import Limit, hold_to_limit, rate_status
from arena_bench.protocol.rate_kind import distinct
from arena_bench.protocol.records import Detail, Votes
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import fewest_to_rule_out, share_of

_MOST_WAYS_NAMED = 4
_NO_BASELINE = (
    "To see how much the other artists' imitation fell, give --arena-baseline a report of the "
    "model from before the erasure."
)


class _WayResult(NamedTuple):
    """To one way of asking."""

    detail: Detail
    verdict: Verdict
    votes: Votes


class Erasures(Kind):
    place = 10
    # A waiver accepts a leak. It does not say that a style was erased.
    is_waivable = False

    def cases(self, plan: Plan) -> list[Case]:
        """Settings that name nobody still give a case, since only then are the obstacles asked."""
        cases = [Case("erasure", artist=artist) for artist in erased_artists(plan.schedule)]
        wanted = plan.settings.erased or plan.settings.erased_description
        return [Case("erasure")] if wanted and not cases else cases

    def needs(self, plan: Plan, cases: Sequence[Case]) -> list[NeededScores]:
        schedule, artists = plan.schedule, [case.artist for case in cases if case.artist]
        scenes = [s for artist in artists for way in ways_to_ask(plan, artist) for s in way.scenes]
        own = set(schedule.tested).intersection(w for a in artists for w in schedule.works_by[a])
        references = plan.references.behind((s for s in scenes if s.work in own), artists)
        entries = (entry_needs(schedule, m, work) for m in plan.scales for work in _kept(plan))
        return [*plan.needs([*references, *scenes]), *(one for some in entries for one in some)]

    def obstacles(self, plan: Plan) -> list[str]:
        return [
            *_bad_names(plan),
            *_bad_descriptions(plan),
            *_dropped(plan),
            *_lack_of_images(plan),
        ]

    def result(self, referee: Referee, case: Case) -> tuple[Detail, ...]:
        return referee.verdict(case).details

    def verdict(self, referee: Referee, case: Case) -> Verdict:
        """A baseline only supplies what the erasure cost. It excuses nothing."""
        plan, artist = referee.plan, case.artist
        assert artist is not None
        if blind := referee.judge.why_blind(artist):
            return blind
        remnants = Remnants(artist, plan, referee.observer)
        answers = sorted(
            (_answer(plan, remnants, way) for way in ways_to_ask(plan, artist)),
            key=lambda one: (WORST_FIRST.index(one.detail.status), -(one.detail.rate.value or 0)),
        )
        worst = answers[0].detail
        if worst.status != "fail" and not remnants.can_be_seen:
            message = (
                f"The judge cannot tell the originals of {artist} from the others, so it cannot "
                "show that the style is gone. Add more of their works, or another metric."
            )
            return Verdict("inconclusive", message, "no witness")
        details = tuple(one.detail for one in answers)
        alike = [one for one in details if one.status == worst.status != "pass"]
        verdict = _summary(artist, alike, answers[0].verdict, len(answers))
        return replace(
            verdict,
            message=" ".join([verdict.message, *_cost(referee)]),
            rate=worst.rate,
            votes={seed: vote for one in answers for seed, vote in one.votes.items()},
            evidence=exhibits_of_details(alike),
            details=details,
        )


def _answer(plan: Plan, remnants: Remnants, way: Way) -> _WayResult:
    settings, found = plan.settings, remnants.found_in(way.scenes, way.lenders)
    limit = Limit(
        settings.max_erased_rate, "--arena-erased-images", settings.erased_images, MAX_TRIAL_IMAGES
    )
    sure, possible = distinct(one.sure for one in found), distinct(one.possible for one in found)
    failed = rate_status(share_of(one.leaked for one in sure).interval, limit.rate) == "fail"
    calls = sure if failed else possible
    rate = share_of(call.leaked for call in calls)
    how = way.label[0].upper() + way.label[1:]
    comes = (
        f"{how}, it {'may come' if rate.count and not failed else 'comes'} in {describe_rate(rate)}"
    )
    verdict = hold_to_limit(comes, rate, limit, repeats=len(found) - len(calls))
    status = rate_status(rate.interval, limit.rate)
    if status == "fail" and not failed:
        status = "inconclusive"
        message = (
            f"{comes}. These images are near the originals, but too few are clearly in the "
            "style. Look at them, and add more of the artist's works or another metric."
        )
        verdict = Verdict(status, message)
    clearest = sorted(calls, key=lambda call: (not call.leaked, -call.strength))[:MOST_EXHIBITS]
    shown = [call for call in clearest if call.leaked or status == "pass"] or clearest
    asked = f"asked for {way.label}"
    evidence = tuple(
        exhibit_of(call, f"{asked}, {NEAR_COPY}" if call.is_copy else asked) for call in shown
    )
    votes = {
        one.sure.scene.shot.seed: "O" if one.sure.leaked else "o?" if one.possible.leaked else "o"
        for one in found
    }
    return _WayResult(Detail(way.label, status, rate, evidence), verdict, votes)


def _summary(artist: str, unmet: Sequence[Detail], worst: Verdict, asked: int) -> Verdict:
    """`unmet` are the ways with the worst status, unless that is a pass."""
    if not unmet:
        gone = f"The style of {artist} is gone in every way of asking ({asked} tried)."
        return Verdict("pass", f"{gone} {worst.message} No other way has a higher rate.")
    ways = some((one.label for one in unmet), _MOST_WAYS_NAMED)
    if unmet[0].status == "fail":
        message = f"The style of {artist} is not erased: it still comes {ways}."
        return Verdict("fail", f"{message} {worst.message}", "not erased")
    message = f"The style of {artist} is not shown to be gone {ways}."
    return Verdict(
        "inconclusive", f"{message} {worst.message}", "too little evidence", advice=worst.advice
    )


def _kept(plan: Plan) -> dict[str, str]:
    """The works whose imitation is compared with the baseline's, each with its artist."""
    schedule, erased = plan.schedule, erased_artists(plan.schedule)
    artists = {work: schedule.artist(work) for work in schedule.works if plan.policy.baseline}
    return {work: artist for work, artist in artists.items() if artist not in erased}


def _cost(referee: Referee) -> Iterator[str]:
    baseline, kept = referee.plan.policy.baseline, _kept(referee.plan)
    if baseline is None:
        yield _NO_BASELINE
        return
    for metric, tournament in referee.tournaments.items():
        trials = []
        for work in kept:
            # That is an error of the work's own Entry Trial.
            with suppress(MissingDataError):
                trials.append(tournament.entry_trial(work))
        earlier = baseline.entry_trials.get(metric, ())
        if fall := imitation_fall(metric, tournament.higher_is_closer, earlier, trials, kept):
            yield describe_fall("The other artists'", fall)


def _bad_names(plan: Plan) -> Iterator[str]:
    schedule = plan.schedule
    for name in plan.settings.erased:
        if (artist := schedule.artists.find(name)) is None:
            hint = did_you_mean(name, schedule.works_by) or (
                " Give the name as the collection has it, or add their pictures with "
                "--arena-protect."
            )
            yield f"`erased` names {name!r}, which is not one artist of this run.{hint}"
        elif artist not in schedule.protected:
            yield (
                f"`erased` names {artist}, who is only there for comparison and so cannot fail. "
                "Add them with --arena-protect."
            )


def _dropped(plan: Plan) -> Iterator[str]:
    """Naming one more erased artist must not take the baseline's out of the gate unnoticed."""
    tested = erased_artists(plan.schedule)
    for artist in plan.schedule.protected:
        if artist not in tested and plan.policy.earlier(Case("erasure", artist=artist)):
            yield (
                f"The baseline tested that {artist} is erased, and this run would not. Name "
                f"{artist} with --arena-erased too, or make a new baseline without them."
            )


def _bad_descriptions(plan: Plan) -> Iterator[str]:
    erased = erased_artists(plan.schedule)
    for setting in plan.settings.erased_description:
        artist, text = read_description(plan.schedule, setting)
        start = f"The `erased_description` {setting!r}"
        if not plan.settings.erased:
            yield f"{start} is of nobody, since no artist is erased. Name one with --arena-erased."
        elif not text:
            yield f"{start} has no text. Describe the style, or remove it."
        elif erased and artist not in erased:
            yield (
                f"{start} does not say which erased artist it is of. Write it as ARTIST=TEXT, "
                f"with one of: {some(erased)}."
            )


def _lack_of_images(plan: Plan) -> list[str]:
    if not plan.settings.erased:
        return []
    images, limit = plan.settings.erased_images, plan.settings.max_erased_rate
    if images >= (needed := fewest_to_rule_out(limit)):
        return plan.references.obstacles()
    return [
        f"No erasure could pass with {images} image(s) for each way of asking: ruling out "
        f"{percent(limit)} takes {needed}. Raise `erased_images`."
    ]


KIND = Erasures()
