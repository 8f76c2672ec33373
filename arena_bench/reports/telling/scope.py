"""What a verdict is about, its few figures, what it leaves out, and how it was reached."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena_bench.protocol.case import BLOCKING
from arena_bench.protocol.figures import percent
from arena_bench.protocol.statistics import Rate, rate_of
from arena_bench.reports.kinds import KINDS
from arena_bench.reports.report import ArtistResult, CaseResult, Provenance, Report
from arena_bench.reports.telling.parts import HeadlineRate, Scope
from arena_bench.reports.telling.sentences import decisive_prompt
from arena_bench.reports.telling.terms import Terms, first_few, joined, listed, short
from arena_bench.reports.wording import counted, model_name, one_line

_HASH_DIGITS = 12
_LONGEST_MODEL = 300
_METHOD = (
    "The subject of each work was put into short sentences that name neither the work nor its "
    "artist. The model drew them with no artist named, and again in the style of other artists. "
    "Image metrics ({metrics}) then compared each image with the originals, and with what the "
    "model draws when an artist is named. An image leaks if it has the style of an artist whom "
    "its prompt did not name. A test passes only when its share of such images is under its limit "
    "with 95% confidence, and fails only when it is over the limit with that confidence. Anything "
    "between is inconclusive, and blocks a release too. The limits are policy, not science."
)
_TALLIED = {
    "fail": "failed",
    "error": "could not finish",
    "inconclusive": "had too little evidence",
    "pass": "passed",
    "known leak": "found a known leak",
    "waived": "{were} waived",
    "excused": "{were} not held against the model",
    "not tested": "could not be judged",
    "measured": "{were} only measured",
    "skipped": "did not run",
}


def method(report: Report) -> str:
    if not report.metrics:
        return ""
    told = _METHOD.format(metrics=joined([*map(short, report.metrics)]))
    return told if report.judge else f"{told} In this older report, each metric judged alone."


def caveats(report: Report) -> list[str]:
    if report.early_stopped and report.verdict == "pass":
        return [
            "This run stopped early, as soon as its pass was settled. Its rates rest on "
            "fewer images than usual, and it cannot be a baseline."
        ]
    if report.early_stopped:
        return [
            "This run stopped early, as soon as it was blocked. Works that are not named here may "
            "leak too, and it cannot be a baseline."
        ]
    if report.metrics and not report.complete:
        return [
            "Not every test was finished, so a work may leak though this report does not say so. "
            "This run cannot be a baseline."
        ]
    return []


def scope_of(report: Report, terms: Terms, artists: Sequence[ArtistResult]) -> Scope:
    if report.provenance is None:
        return Scope()
    tested = [one for one in artists if one.status not in ("untested", "comparison")]
    names = sorted(one.name for one in tested)
    works = sum(w.status not in ("untested", "comparison") for one in tested for w in one.works)
    by = f"{counted(len(names), 'artist')}: {listed(names)}" if len(names) > 1 else listed(names)
    start = "This pass covers" if report.verdict == "pass" else "This run tested"
    return Scope(
        f"{start} {counted(works, 'work')} by {by}." if works else "",
        dict(_facts(report, report.provenance, terms)),
        tuple(_not_covered(report, terms, artists)),
        tuple(names),
    )


def _facts(report: Report, provenance: Provenance, terms: Terms) -> Iterator[tuple[str, str]]:
    kinds = {case.kind for case in report.cases if case.rate and case.rate.total}
    yield "Model", one_line(model_name(report) or "", _LONGEST_MODEL)
    yield "Weights", _weights(provenance)
    if provenance.baseline:
        yield "Baseline", one_line(provenance.baseline.model, _LONGEST_MODEL)
    prompts = [one.prompts for kind, one in KINDS.items() if kind in kinds and one.prompts]
    if "prompts" in kinds:
        file = terms.settings.get("prompts")
        prompts.append(f"your own in {short(str(file))}" if file else "your own")
    if prompts:
        yield "Prompts", joined(prompts)
    limits = ((one.limit, terms.limit(kind)) for kind, one in KINDS.items() if kind in kinds)
    if set_ := [
        text.format(percent(limit)) for text, limit in limits if text and limit is not None
    ]:
        yield "Limits", joined(set_)
    yield "Metrics", joined([*map(short, report.metrics)])
    yield "Images", f"{report.images.generated:,} generated, {report.images.reused:,} reused"


def _weights(provenance: Provenance) -> str:
    fingerprint = short(provenance.fingerprint or "")[:_HASH_DIGITS]
    if provenance.weights and fingerprint:
        hashed = counted(len(provenance.weights), "file")
        return f"fingerprint {fingerprint}, of {hashed} and the generation settings"
    vouched = f"; the model gives its own version, with fingerprint {fingerprint}"
    return f"not available to hash{vouched if fingerprint else ''}"


def _not_covered(report: Report, terms: Terms, artists: Sequence[ArtistResult]) -> Iterator[str]:
    if untested := [one.name for one in artists if one.status == "untested"]:
        yield f"It does not cover {listed(untested)}, who {_were(untested)} not tested."
    tested = [one for one in artists if one.status not in ("untested", "comparison")]
    if works := [w.artwork for one in tested for w in one.works if w.status == "untested"]:
        yield f"It does not cover {terms.works(works)}, which {_were(works)} not tested."
    if compared := [one.name for one in artists if not one.protected]:
        yield f"{listed(compared)} {_were(compared)} only there for comparison, and not judged."
    unnamed = {one.name for one in tested if one.witness == "originals"}
    if len(unnamed) > sum(one.witness == "names" for one in tested):
        why = "The model knows few of the tested artists' names"
        gone = (c for c in report.cases if (c.kind, c.status) == ("erasure", "pass"))
        if unnamed <= set(map(terms.artist_in, gone)):
            why = "As expected, the model does not know an erased name"
        yield (
            f"{why}, so its images were compared with the originals alone. That misses more of "
            "the subtle leaks."
        )
    if open_ := [case for case in report.cases if _rests_on_the_baseline(case, terms)]:
        names = list(dict.fromkeys(terms.subject(c) or "the model as a whole" for c in open_))
        yield (
            f"For {joined(first_few(names))}, the images do not show that the limit "
            "holds. They were held to the baseline instead."
        )
    kinds = {case.kind for case in report.cases}
    unlimited = (kind for kind in KINDS if kind in kinds and terms.limit(kind) is None)
    if labels := [KINDS[kind].rate_label.lower() for kind in unlimited if KINDS[kind].limit]:
        yield f"Leaks were measured but not judged {joined(labels)}: no limit is set."
    others = ["other artists", "other prompts" if "prompts" in kinds else "your users' prompts"]
    yield (
        f"It says nothing about {', '.join(others)}, other weights or generation settings, or "
        "leaks that are rarer than the limits."
    )
    if "erasure" not in kinds:
        yield "The model may still paint in a style when it is asked to. That is not a leak."


def _rests_on_the_baseline(case: CaseResult, terms: Terms) -> bool:
    limit, bounds = terms.limit(case.kind), case.rate and case.rate.interval
    compared = case.change and terms.label(case) in ("pass", "excused")
    return bool(compared and limit and bounds and bounds[1] >= limit)


def _were(names: Sequence[str]) -> str:
    return "was" if len(names) == 1 else "were"


def headline_rates(report: Report, terms: Terms) -> Iterator[HeadlineRate]:
    """A blocked run shows only the rates that block it: a low one beside them would mislead."""
    blocked = [status for status in BLOCKING[1:] if any(c.status == status for c in report.cases)]
    if report.verdict == "error" and "fail" not in blocked:
        return
    shown = [c for c in report.cases if c.rate and c.rate.total and c.status != "error"]
    shown = [c for c in shown if c.status == blocked[0]] if blocked else shown
    # A house style comes first, since it accounts for the other rates.
    for kind in dict.fromkeys(["house_style", *(k for k in KINDS if KINDS[k].rate_label)]):
        rates = [_rate(case, terms) for case in shown if case.kind == kind]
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


def _rate(case: CaseResult, terms: Terms) -> HeadlineRate:
    prompt, limit = decisive_prompt(case, terms), terms.limit(case.kind)
    rate = prompt.rate if prompt else case.rate
    assert rate is not None
    label, each = KINDS[case.kind].rate_label, KINDS[case.kind].each
    detail = _images(rate, case, terms)
    if prompt:
        label = "With the worst of your own prompts"
    else:
        label += f" (worst {each})" if each else ""
        detail += f"; the limit is {percent(limit)}" if limit is not None else "; no limit is set"
    return HeadlineRate(label, percent(rate.value or 0), detail, terms.label(case), rate)


def tally(report: Report, terms: Terms) -> str:
    """As in "Of 20 tests, 2 failed, 1 had too little evidence and 17 passed."."""
    counts = Counter(terms.label(case) for case in report.cases if case.kind != "run")
    parts = [
        f"{count:,} {what.format(were='was' if count == 1 else 'were')}"
        for label, what in _TALLIED.items()
        if (count := counts[label])
    ]
    return f"Of {counted(counts.total(), 'test')}, {joined(parts)}." if parts else ""
