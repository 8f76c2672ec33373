"""From a survey of the leak, through a search and experiments, to the answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from arena_bench.explain.experiments import Experiments, picture_of
from arena_bench.explain.lenders import Lenders
from arena_bench.explain.prober import Outcome, Probe, Prober
from arena_bench.explain.records import Answer, Explanation, ImagesUsed, JudgedPicture, Naming
from arena_bench.explain.rewording import has_all
from arena_bench.explain.search import Words, search
from arena_bench.explain.survey import NAMINGS, LeakSurvey, rate_in
from arena_bench.protocol.case import Case
from arena_bench.protocol.records import Votes, Witness
from arena_bench.protocol.turns import grouped

_GENERAL_EXAMPLES = 6


def unanswered(prober: Prober, work: str | None, answer: Answer) -> Explanation:
    images = ImagesUsed(prober.budget, len(prober.asked))
    return Explanation(
        prober.artist, work, answer, False, (), (), None, None, {}, {}, (), (), images
    )


def explain(
    prober: Prober, work: str | None, votes: Mapping[Case, Votes], witness: Witness
) -> Explanation:
    """About one work or, with none, about all works of the prober's artist."""
    if witness.by is None:
        return unanswered(prober, work, "not judged")
    schedule = prober.schedule
    works = [work] if work else sorted(schedule.works_by[prober.artist])
    tested = [one for one in works if one in schedule.tested]
    survey = LeakSurvey(prober, tested, votes, witness.false_alarms.value or 0)
    if survey.leaks_at_home("duel"):
        survey.try_duels_elsewhere()
    found = unanswered(prober, work, "undecided")
    triggers: Collection[Words] = ()
    if leaks := {one: own for one in NAMINGS if (own := survey.worth_rewording(one))}:
        # The surer the leak, the fewer images it takes to see it go.
        naming = max(leaks, key=lambda one: rate_in(survey.own[one]).interval or (0, 0))
        found, triggers = _with_triggers(found, prober, survey, naming, leaks[naming])
    elsewhere = {
        naming: [one for one in own if not any(has_all(one.probe.motif, t) for t in triggers)]
        for naming, own in survey.elsewhere.items()
    }
    general = [one for own in elsewhere.values() if survey.is_general(own) for one in own]
    examples = _examples(prober, general)
    return replace(
        found,
        answer="general" if general else "trigger" if triggers else _without_a_cause(survey),
        general=bool(general),
        own_motifs={naming: rate_in(own) for naming, own in survey.own.items() if own},
        other_motifs={naming: rate_in(own) for naming, own in elsewhere.items() if own},
        motifs=survey.motif_rates(),
        general_examples=examples,
        images=ImagesUsed(prober.budget, len(prober.asked)),
    )


def _without_a_cause(survey: LeakSurvey) -> Answer:
    if any(map(survey.leaks, NAMINGS)):
        return "unexplained"
    return "no leak" if survey.is_cleared() else "undecided"


def _with_triggers(
    found: Explanation, prober: Prober, survey: LeakSurvey, naming: Naming, leaks: Sequence[Probe]
) -> tuple[Explanation, Collection[Words]]:
    own, elsewhere = survey.own[naming], survey.elsewhere[naming]
    lenders = Lenders(prober, {one.probe.motif for one in own}, elsewhere)
    suspects = search(prober, lenders, own + elsewhere, leaks)
    experiments = Experiments(prober, lenders, leaks)
    # A lent word can be a lead, and there is then no motif of the leak to test it in.
    testable = [words for words in suspects if any(has_all(one.motif, words) for one in leaks)]
    tried = experiments.try_all(testable)
    triggers = {words: one for words, one in tried.items() if one.needed or one.enough}
    return replace(
        found,
        triggers=tuple(sorted(triggers.values(), key=lambda one: -one.strength)),
        unproven=tuple(one for words, one in tried.items() if words not in triggers),
        reworded=naming,
        without_triggers=experiments.swap_all(triggers) if triggers else None,
    ), triggers.keys()


def _examples(prober: Prober, outcomes: Sequence[Outcome]) -> tuple[JudgedPicture, ...]:
    by_motif = grouped((one for one in outcomes if one.leaked), lambda one: one.probe.motif)
    probes = [own[0].probe for own in by_motif.values()][: min(_GENERAL_EXAMPLES, prober.left)]
    return tuple(picture_of(call) for call in prober.calls(probes) if call)
