"""Which pictures matter most when not all fit."""

from collections.abc import Iterable, Iterator

from arena_bench.protocol.records import (
    Duel,
    EntryTrial,
    Exhibit,
    ExtraRound,
    Picture,
    Round,
    SilentTrial,
)
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.story import Account, story_of
from arena_bench.reports.wording import SHOWN_DETAILS

MOST_REASONS = 12
# Originals outside the roster are decoded at some cost and seldom looked at.
MOST_ORIGINALS = 120


def evidence_of(case: CaseResult) -> list[Exhibit]:
    """Its own, and that of the details which every view shows."""
    details = case.details[:SHOWN_DETAILS]
    return [*case.evidence, *(one for detail in details for one in detail.evidence)]


def leaks(report: Report) -> Iterator[Picture]:
    """Every case's evidence, leaked round and silent hit. None of these is ever left out."""
    yield from (one for case in report.cases for one in evidence_of(case))
    yield from _clearest_leaks(report)
    for metric in report.metrics.values():
        yield from (one for trial in metric.silent_trials for one in trial.images if one.hit)


def worth_enlarging(report: Report) -> Iterator[Picture]:
    yield from (one for told in _accounts(report)[:MOST_REASONS] for one in evidence_of(told.case))
    yield from _clearest_leaks(report)


def beside_the_failures(report: Report) -> Iterator[Picture]:
    """The other details, and what a leak is compared with: its baseline twin, duel and trials."""
    yield from _of_details(report)
    failed = {finding.artwork for finding in report.findings}
    yield from (one for trial in _trials(report) if trial.artwork in failed for one in trial.images)
    leaked_seeds = {one.seed for one in leaks(report)}
    yield from (one for one in _baseline_pictures(report) if one.seed in leaked_seeds)
    for metric in report.metrics.values():
        yield from (one for duel in metric.duels if duel.leaked_rounds for one in duel.rounds)


def the_rest(report: Report) -> Iterator[Picture]:
    metrics = report.metrics.values()
    duellists = set(_duellists(report))
    trials = list(_trials(report))
    yield from _round_by_round(duel for one in metrics for duel in one.duels)
    yield from (one for trial in trials if trial.artwork in duellists for one in trial.images)
    yield from (one for trial in trials for one in trial.images)
    yield from _baseline_pictures(report)


def works_to_show(report: Report) -> list[str]:
    duellists = _duellists(report)
    failed: list[str | None] = []
    for told in _accounts(report):
        failed.append(told.work)
        failed += (work for one in told.examples for work in (one.original, one.asked_for))
    protected_first = sorted(report.artworks, key=lambda work: not work.protected)
    ordered = dict.fromkeys([*duellists, *failed, *(work.id for work in protected_first)])
    return [work for work in ordered if work][: max(MOST_ORIGINALS, len(duellists) + MOST_REASONS)]


def picture_count(report: Report) -> int:
    """Of records, so an image that serves three metrics counts three times."""
    rounds = sum(len(duel.rounds) for one in report.metrics.values() for duel in one.duels)
    trial_images = sum(len(trial.images) for trial in _trials(report))
    rounds += len(report.judge.extra_rounds) if report.judge else 0
    others = (*_baseline_pictures(report), *_of_details(report))
    return rounds + trial_images + len(others)


def _accounts(report: Report) -> tuple[Account, ...]:
    story = story_of(report)
    return story.findings + story.not_blocking


def _of_details(report: Report) -> Iterator[Exhibit]:
    return (one for case in report.cases for detail in case.details for one in detail.evidence)


def _trials(report: Report) -> Iterator[EntryTrial | SilentTrial]:
    for metric in report.metrics.values():
        yield from metric.entry_trials
        yield from metric.silent_trials


def _duellists(report: Report) -> list[str]:
    return [work for one in report.metrics.values() for work in one.roster + one.newcomers]


def _clearest_leaks(report: Report) -> list[Round | ExtraRound]:
    duels = (duel for metric in report.metrics.values() for duel in metric.duels)
    rounds: list[Round | ExtraRound] = [one for duel in duels for one in duel.rounds]
    rounds += report.judge.extra_rounds if report.judge else ()
    return sorted((one for one in rounds if one.leaked), key=lambda one: -(one.position or 0))


def _round_by_round(duels: Iterable[Duel]) -> list[Round]:
    """First rounds first, so that a cut leaves every duel some of its pictures."""
    return sorted((one for duel in duels for one in duel.rounds), key=lambda one: one.number)


def _baseline_pictures(report: Report) -> Iterator[Picture]:
    earlier = [one.regression for one in report.metrics.values() if one.regression]
    yield from _round_by_round(duel for one in earlier for duel in one.baseline_duels)
    trials = (trial for one in earlier for trial in one.baseline_silent_trials)
    yield from (one for trial in trials for one in trial.images)
