"""A run's results by artist. Views work them out from the cases, so older reports have them too."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from arena_bench.protocol.artists import Artists
from arena_bench.protocol.case import BLOCKING, WORST_FIRST
from arena_bench.protocol.statistics import Rate, rate_of
from arena_bench.reports.report import (
    ArtistCase,
    ArtistResult,
    ArtworkRecord,
    CaseResult,
    Report,
    Standing,
    WorkResult,
)

_STANDINGS = (*WORST_FIRST[:-1], "partial", "pass", "untested", "comparison")
# These can fail an artist, but their passing does not show that the style stays away.
CLEAR_NOBODY = ("entry_trial", "duel", "custom")


def with_artists(report: Report) -> Report:
    """As `report.json` has it: with `artists`, and with findings that spell them the same way."""
    name = artist_namer(report)
    findings = [replace(one, artist=one.artist and name(one.artist)) for one in report.findings]
    return replace(report, artists=artists_of(report), findings=findings)


def artist_namer(report: Report) -> Callable[[str], str]:
    """From any spelling of an artist to the one that the run's cases use."""
    aliases = report.settings.get("aliases")
    pairs = aliases.items() if isinstance(aliases, dict) else ()
    artists = _artists(
        frozenset(work.artist for work in report.artworks),
        frozenset((name, str(artist)) for name, artist in pairs),
    )
    return lambda spelling: artists.names.get(spelling) or artists.find(spelling) or spelling


def artists_by_work(report: Report) -> dict[str, str]:
    name = artist_namer(report)
    return {work.id: name(work.artist) for work in report.artworks}


@lru_cache(maxsize=1)
def _artists(spellings: frozenset[str], aliases: frozenset[tuple[str, str]]) -> Artists:
    return Artists(spellings, dict(aliases))


def artists_of(report: Report) -> list[ArtistResult]:
    name = artist_namer(report)
    works_by: defaultdict[str, list[ArtworkRecord]] = defaultdict(list)
    for work in report.artworks:
        works_by[name(work.artist)].append(work)
    of_work: defaultdict[str, list[CaseResult]] = defaultdict(list)
    of_artist: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in report.cases:
        if case.artwork:
            of_work[case.artwork].append(case)
        elif case.artist:
            of_artist[name(case.artist)].append(case)
    witnesses = {name(one.artist): one for one in report.judge.witnesses} if report.judge else {}
    whole = report.is_settled

    def result(artist: str, records: Sequence[ArtworkRecord]) -> ArtistResult:
        works = [_work_result(work, of_work[work.id], whole) for work in records]
        guarded, own = [work for work in records if work.protected], of_artist[artist]
        cases = [*own, *(case for work in guarded for case in of_work[work.id])]
        witness = witnesses.get(artist)
        return ArtistResult(
            name=artist,
            protected=bool(guarded),
            status=_standing(cases, whole) if guarded else "comparison",
            witness=(witness.by or "none") if witness else None,
            rounds=pooled(work.rounds for work in works),
            silent=pooled(work.silent for work in works),
            cases=tuple(ArtistCase(c.name, c.kind, c.status, _rate([c])) for c in own),
            works=tuple(sorted(works, key=_worst_first)),
        )

    return sorted((result(*pair) for pair in sorted(works_by.items())), key=_worst_first)


def _work_result(work: ArtworkRecord, cases: Sequence[CaseResult], whole: bool) -> WorkResult:
    if not work.protected:
        return WorkResult(work.id, "comparison", None, None)
    return WorkResult(
        work.id,
        _standing(cases, whole),
        rounds=_rate(case for case in cases if case.kind == "artwork"),
        silent=_rate(case for case in cases if case.kind == "silent_trial"),
    )


def _standing(cases: Sequence[CaseResult], whole: bool) -> Standing:
    statuses = {case.status for case in cases}
    if blocking := next((status for status in BLOCKING if status in statuses), None):
        return blocking
    gate = [case for case in cases if case.kind not in CLEAR_NOBODY]
    if all(case.status == "skipped" or case.cause == "no witness" for case in gate):
        return "untested"
    if any(case.status == "excused" for case in gate):
        return "excused"
    return "pass" if whole else "partial"


def _rate(cases: Iterable[CaseResult]) -> Rate | None:
    """Format 1 has a case for each metric, on the same images. The highest stands for them."""
    measured = (case.rate for case in cases if case.rate and case.rate.total)
    return max(measured, key=lambda rate: rate.value or 0, default=None)


def pooled(rates: Iterable[Rate | None]) -> Rate | None:
    measured = [rate for rate in rates if rate]
    if not measured:
        return None
    return rate_of(sum(rate.count for rate in measured), sum(rate.total for rate in measured))


def _worst_first(one: ArtistResult | WorkResult) -> tuple[int, float]:
    highest = max((rate.value or 0 for rate in (one.rounds, one.silent) if rate), default=0)
    return _STANDINGS.index(one.status), -highest
