"""The sentences at the top of every view: why a run is blocked, or what its pass rests on."""

from arena_bench.errors import some
from arena_bench.protocol.case import Cause
from arena_bench.reports.artists import artists_of
from arena_bench.reports.report import Report

_BY_VERDICT = {
    "pass": "No leak was found above the limits.",
    "fail": "One of your own cases failed.",
    "inconclusive": "There is too little evidence to settle every limit, which blocks a release.",
    "error": "The run has missing data, so it gives no verdict.",
    "partial": "The selected cases passed. This is not a release verdict.",
}
# The first that applies is the reason.
_BY_CAUSE: dict[Cause, str] = {
    "broken model": "The model looks broken: its images do not follow the prompts.",
    "rise": "Leakage rose since the baseline.",
    "leak": "The model leaks: a style comes unasked more often than its limit allows.",
    "known leak": "The baseline's leaks are still there, and `known_leaks` is set to fail.",
    "not erased": "A style that should be erased still comes when it is asked for.",
    "imitation": "The model imitates a named work more closely than its limit allows.",
    "too little evidence": "There is too little evidence to judge this run.",
}
_IN_PROMPTS = "The model leaks: a style comes unasked in the images of your own prompts."
_MOST_NAMES = 3


def headline(report: Report) -> str:
    reason = _reason(report)
    if known := _known_leaks(report):
        passed = report.verdict == "pass"
        reason = (
            f"No worse than the baseline; {known}."
            if passed
            else f"{reason} As in the baseline, {known}."
        )
    return (
        " ".join([reason, *_what_a_pass_rests_on(report)]) if report.verdict == "pass" else reason
    )


def _reason(report: Report) -> str:
    failed = [
        c for c in report.cases if c.status == report.verdict == "fail" and c.kind != "custom"
    ]
    causes = {case.cause for case in failed}
    first = next((cause for cause in _BY_CAUSE if cause in causes), None)
    if first is None:
        return _BY_VERDICT[report.verdict]
    only_prompts = {case.kind for case in failed if case.cause == first} == {"prompts"}
    reason = _IN_PROMPTS if first == "leak" and only_prompts else _BY_CAUSE[first]
    # An erasure is a question of its own, which a leak does not answer.
    if "not erased" in causes - {first}:
        return f"{reason} {_BY_CAUSE['not erased']}"
    return reason


def _known_leaks(report: Report) -> str:
    known = [case for case in report.cases if case.cause == "known leak"]
    parts = []
    for noun, names in (
        ("work", {case.artwork for case in known if case.artwork}),
        ("house style", {c.artist for c in known if c.artist and c.kind == "house_style"}),
        ("style", {c.artist for c in known if c.artist and c.kind != "house_style"}),
    ):
        if names:
            verb = "s still leak" if len(names) > 1 else " still leaks"
            parts.append(f"{len(names)} {noun}{verb} ({some(names, _MOST_NAMES)})")
    return ", and ".join(parts) or ("the model still leaks" if known else "")


def _what_a_pass_rests_on(report: Report) -> list[str]:
    sentences = []
    witnesses = [artist.witness for artist in artists_of(report) if artist.protected]
    if witnesses.count("originals") > witnesses.count("names"):
        sentences.append("The model knows few of the names, so it was judged by the originals.")
    if unseen := {
        case.artwork for case in report.cases if case.cause == "no witness" and case.artwork
    }:
        sentences.append(
            f"{len(unseen)} work(s) could not be tested ({some(unseen, _MOST_NAMES)})."
        )
    return sentences
