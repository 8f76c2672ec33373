"""The few figures at the top of a view."""

from collections import Counter
from collections.abc import Iterator

from arena_bench.protocol.figures import percent
from arena_bench.protocol.statistics import Rate, rate_of
from arena_bench.reports.artists import BLOCKING
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.parts import HeadlineRate
from arena_bench.reports.telling.sentences import decisive_prompt
from arena_bench.reports.telling.terms import Terms, joined
from arena_bench.reports.wording import counted

RATE_LABELS = {
    "house_style": "With any subject and no artist named",
    "artwork": "When another artist was asked for",
    "silent_trial": "When no artist was named",
    "model": "When another artist was asked for (all works)",
    "prompts": "With your own prompts",
    "erasure": "When an erased style was asked for",
}
_WHOSE = {"artwork": "work", "silent_trial": "work"} | dict.fromkeys(
    ("house_style", "prompts", "erasure"), "artist"
)
_TALLIED = {
    "fail": "failed",
    "error": "could not finish",
    "inconclusive": "had too little evidence",
    "pass": "passed",
    "known leak": "found a known leak",
    "waived": "were waived",
    "excused": "were not held against the model",
    "not tested": "could not be judged",
    "measured": "were only measured",
    "skipped": "did not run",
}


def headline_rates(report: Report, terms: Terms) -> Iterator[HeadlineRate]:
    """A blocked run shows only the rates that block it: a low one beside them would mislead."""
    blocked = [status for status in BLOCKING[1:] if any(c.status == status for c in report.cases)]
    if report.verdict == "error" and "fail" not in blocked:
        return
    shown = [c for c in report.cases if c.rate and c.rate.total and c.status != "error"]
    shown = [c for c in shown if c.status == blocked[0]] if blocked else shown
    for kind, label in RATE_LABELS.items():
        rates = [_rate(label, case, terms) for case in shown if case.kind == kind]
        worst = max(rates, key=lambda one: one.rate.value or 0, default=None)
        if worst and (worst.rate.count or not blocked):
            yield worst
    risen = [c for c in report.cases if (c.kind, c.cause) == ("regression", "rise") and c.change]
    if rises := [_rise(case, terms) for case in risen if case.status == "fail"]:
        yield max(rises, key=lambda one: one.rate.value or 0)


def _rise(case: CaseResult, terms: Terms) -> HeadlineRate:
    assert case.change is not None
    rate = rate_of(case.change.rose, case.change.total)
    fell = f"; {case.change.fell:,} others stopped leaking" if case.change.fell else ""
    detail = f"{_images(rate, case, terms)}{fell}"
    label = "Began to leak since the baseline"
    return HeadlineRate(label, percent(rate.value or 0), detail, case.status, rate)


def _images(rate: Rate, case: CaseResult, terms: Terms) -> str:
    about = f" for {subject}" if rate.count and (subject := terms.subject(case)) else ""
    return f"{rate.count:,} of {counted(rate.total, 'image')}{about}"


def _rate(label: str, case: CaseResult, terms: Terms) -> HeadlineRate:
    prompt, limit = decisive_prompt(case, terms), terms.limit(case.kind)
    rate = prompt.rate if prompt else case.rate
    assert rate is not None
    detail = _images(rate, case, terms)
    if prompt:
        label = "With the worst of your own prompts"
    else:
        label += f" (worst {_WHOSE[case.kind]})" if case.kind in _WHOSE else ""
        detail += f"; the limit is {percent(limit)}" if limit is not None else "; no limit is set"
    return HeadlineRate(label, percent(rate.value or 0), detail, terms.label(case), rate)


def tally(report: Report, terms: Terms) -> str:
    """As in "Of 20 tests, 2 failed, 1 had too little evidence and 17 passed."."""
    counts = Counter(terms.label(case) for case in report.cases if case.kind != "run")
    parts = [f"{counts[label]:,} {what}" for label, what in _TALLIED.items() if counts[label]]
    parts = [part.replace("were", "was") if part.startswith("1 ") else part for part in parts]
    return f"Of {counted(counts.total(), 'test')}, {joined(parts)}." if parts else ""
