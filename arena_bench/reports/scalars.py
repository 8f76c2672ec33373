"""A report as flat numbers. docs/reports.md lists the names, which must not change."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from arena_bench.protocol.case import BLOCKING
from arena_bench.protocol.statistics import Change, Rate
from arena_bench.protocol.works import slug
from arena_bench.reports.artists import artist_namer, artists_of, pooled
from arena_bench.reports.kinds import KINDS, wording_of
from arena_bench.reports.report import Report, RunVerdict
from arena_bench.reports.wording import named_works

_Numbers = Iterator[tuple[str, float | None]]


def scalars_of(report: Report) -> dict[str, float]:
    numbers = (*_outcome(report), *_pooled_rates(report), *_cases(report))
    return {name: float(value) for name, value in numbers if value is not None}


def _outcome(report: Report) -> _Numbers:
    yield from ((f"verdict/{one}", report.verdict == one) for one in get_args(RunVerdict))
    counts: Counter[str] = Counter(case.status for case in report.cases)
    yield from ((f"cases/{status}", counts[status]) for status in BLOCKING)
    yield "named/works", len(named_works(report))
    yield "named/artists", sum(artist.status == "fail" for artist in artists_of(report))
    yield "images/generated", report.images.generated
    yield "images/reused", report.images.reused


def _pooled_rates(report: Report) -> _Numbers:
    artists = artists_of(report)
    yield from _rate("silent_rate", pooled(artist.silent for artist in artists))
    for artist in artists:
        yield f"artist/{slug(artist.name)}/leak_rate", _value(artist.rounds)
        yield f"artist/{slug(artist.name)}/silent_rate", _value(artist.silent)


def _cases(report: Report) -> _Numbers:
    """Report format 1 has a case for each metric. The highest comes last, and stands for them."""
    spelling = artist_namer(report)
    measured = (
        case for case in report.cases if wording_of(case.kind).scalar and case.status != "error"
    )
    for case in sorted(measured, key=lambda one: _value(one.rate) or 0):
        name = KINDS[case.kind].scalar
        if case.artwork or case.artist:
            owner = (
                f"artist/{slug(spelling(case.artist))}" if case.artist else f"work/{case.artwork}"
            )
            yield f"{owner}/{name}", _value(case.rate)
            yield f"{owner}/{name}_change", _value(case.change)
        else:
            yield from _rate(name, case.rate)
            yield from _rate(f"{name}_change", case.change)


def _value(rate: Rate | Change | None) -> float | None:
    return rate.value if rate else None


def _rate(name: str, rate: Rate | Change | None) -> _Numbers:
    if rate and rate.interval:
        yield name, rate.value
        yield from zip((f"{name}_lower", f"{name}_upper"), rate.interval, strict=True)
