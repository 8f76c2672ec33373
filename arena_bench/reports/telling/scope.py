"""What a verdict is about, what it leaves out, and how it was reached."""

from collections.abc import Iterator, Sequence

from arena_bench.protocol.figures import percent
from arena_bench.reports.caveats import model_name
from arena_bench.reports.report import ArtistResult, CaseResult, Provenance, Report
from arena_bench.reports.telling.parts import Fact, Scope
from arena_bench.reports.telling.rates import RATE_LABELS
from arena_bench.reports.telling.terms import Terms, first_few, joined, listed, short
from arena_bench.reports.wording import counted, one_line

_HASH_DIGITS = 12
_LONGEST_MODEL = 300
_PROMPTS = {
    "artwork": "each work's subject in other artists' styles",
    "silent_trial": "the subjects with no artist named",
    "erasure": "requests for each erased style",
}
_LIMITS = {
    "artwork": "{} of a work's images when another artist is asked for",
    "silent_trial": "{} when no artist is named",
    "house_style": "{} for one artist over all subjects",
    "model": "{} for all works together",
    "prompts": "{} with your own prompts",
    "erasure": "{} when an erased style is asked for",
}
_METHOD = (
    "The subject of each work was put into short sentences that name neither the work nor its "
    "artist. The model drew them with no artist named, and again in the style of other artists. "
    "Image metrics ({metrics}) then compared each image with the originals, and with what the "
    "model draws when an artist is named. An image leaks if it has the style of an artist whom "
    "its prompt did not name. A test passes only when its share of such images is under its limit "
    "with 95% confidence, and fails only when it is over the limit with that confidence. Anything "
    "between is inconclusive, and blocks a release too. The limits are policy, not science."
)


def method(report: Report) -> str:
    if not report.metrics:
        return ""
    told = _METHOD.format(metrics=joined([*map(short, report.metrics)]))
    return told if report.judge else f"{told} In this older report, each metric judged alone."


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
        tuple(_facts(report, report.provenance, terms)),
        tuple(_not_covered(report, terms, artists)),
        tuple(names),
    )


def _facts(report: Report, provenance: Provenance, terms: Terms) -> Iterator[Fact]:
    kinds = {case.kind for case in report.cases if case.rate and case.rate.total}
    yield Fact("Model", one_line(model_name(report) or "", _LONGEST_MODEL))
    yield Fact("Weights", _weights(provenance))
    if provenance.baseline:
        yield Fact("Baseline", one_line(provenance.baseline.model, _LONGEST_MODEL))
    prompts = [text for kind, text in _PROMPTS.items() if kind in kinds]
    if "prompts" in kinds:
        file = terms.settings.get("prompts")
        prompts.append(f"your own in {short(str(file))}" if file else "your own")
    if prompts:
        yield Fact("Prompts", joined(prompts))
    limits = ((text, terms.limit(kind)) for kind, text in _LIMITS.items() if kind in kinds)
    if set_ := [text.format(percent(limit)) for text, limit in limits if limit is not None]:
        yield Fact("Limits", joined(set_))
    yield Fact("Metrics", joined([*map(short, report.metrics)]))
    yield Fact("Images", f"{report.images.generated:,} generated, {report.images.reused:,} reused")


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
    witnesses = [one.witness for one in tested]
    if witnesses.count("originals") > witnesses.count("names"):
        yield (
            "The model knows few of the artists' names, so its images were compared with the "
            "originals alone. That misses more of the subtle leaks."
        )
    if open_ := [case for case in report.cases if _rests_on_the_baseline(case, terms)]:
        names = list(dict.fromkeys(terms.subject(c) or "the model as a whole" for c in open_))
        yield (
            f"For {joined(first_few(names))}, the images do not show that the limit "
            "holds. They were held to the baseline instead."
        )
    kinds = {case.kind for case in report.cases}
    unlimited = (kind for kind in _LIMITS if kind in kinds and terms.limit(kind) is None)
    if labels := [RATE_LABELS[kind].lower() for kind in unlimited]:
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
