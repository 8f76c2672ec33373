"""The sentences that the terminal, JUnit, Markdown and HTML views share. All are plain text."""

import re
import shlex
from collections import Counter

from arena_bench.protocol.figures import describe_rate, percent
from arena_bench.protocol.records import Detail
from arena_bench.protocol.works import shown_title
from arena_bench.reports.report import ArtworkRecord, CaseResult, Finding, Report

WHAT_A_FINDING_MEANS = (
    "A finding is a measurement of these images by these metrics. "
    "It is no proof that the model was trained on a work, or of infringement."
)
ALSO_MEASURED = "Also measured, and not blocking"
NOT_BLOCKING = "Not blocking"
# How many of a case's details a view shows without being asked for more.
SHOWN_DETAILS = 5
LONGEST_NAME = 80
LONGEST_QUOTING_MESSAGE = 1200
CHOSEN_MOTIFS = "chosen offline from the bundled scenes"
# From the most telling. Any other kind comes with `model`.
_KIND_ORDER = (
    "run",
    "coverage",
    "erasure",
    "prompts",
    "house_style",
    "artwork",
    "silent_trial",
    "regression",
    "model",
    "custom",
    "duel",
)
_STATUS_ORDER = ("error", "fail", "inconclusive")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the control characters that break XML and drive terminals."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, most: int) -> str:
    """For a user's text inside a line of ours, which it must neither end, reverse nor swamp."""
    line = _DIRECTION_MARKS.sub("\ufffd", printable(" ".join(text.split())))
    return line if len(line) <= most else f"{line[:most]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def named_works(report: Report) -> list[str]:
    return sorted({one.artwork for one in report.findings if one.status == "fail" and one.artwork})


def named_artists(report: Report) -> list[str]:
    """Those that a finding names apart from any one work."""
    failed = (one for one in report.findings if one.status == "fail" and not one.artwork)
    return sorted({one.artist for one in failed if one.artist})


def kind_place(kind: str) -> int:
    return _KIND_ORDER.index(kind if kind in _KIND_ORDER else "model")


def reasons(report: Report) -> list[Finding]:
    """The findings, most telling first, without those that only repeat another."""

    def place(one: Finding) -> tuple[int, bool, int]:
        general = one.kind in ("run", "coverage") or (one.artist and not one.artwork)
        return _STATUS_ORDER.index(one.status), not general, kind_place(one.kind)

    kept, seen = [], set[object]()
    for one in sorted(report.findings, key=place):
        of_a_leak = one.artwork and one.kind != "entry_trial"
        about = (one.status, one.artwork) if of_a_leak else one.case
        # One fault, or a run that cannot be judged, gives many cases the same words.
        keys = {about} if one.status == "fail" and one.artwork else {about, one.message}
        if seen.isdisjoint(keys):
            kept.append(one)
            seen |= keys
    return kept


def failure_counts(report: Report) -> str:
    """As in "3 artwork, 1 model"."""
    counts = Counter(kind_text(one.kind) for one in report.findings)
    return ", ".join(f"{count} {kind}" for kind, count in counts.most_common())


def judge_text(report: Report) -> str:
    """How the styles were seen, and how often that goes wrong."""
    if not report.judge or not report.judge.witnesses:
        return ""
    parts = []
    for by in ("names", "originals"):
        if own := [one for one in report.judge.witnesses if one.by == by]:
            misses, alarms = (
                percent(sum(r.count for r in rates) / (sum(r.total for r in rates) or 1))
                for rates in zip(*((one.misses, one.false_alarms) for one in own), strict=True)
            )
            parts.append(f"{len(own)} by the {by} ({misses} missed, {alarms} false alarms)")
    if unseen := sum(one.by is None for one in report.judge.witnesses):
        parts.append(f"{unseen} with no witness")
    return f"Artists judged on {' + '.join(report.metrics)}: {'; '.join(parts)}."


def scope(report: Report) -> str:
    duels = (duel for metric in report.metrics.values() for duel in metric.duels)
    duelled = {work for duel in duels for work in (duel.challenger, duel.defender)}
    images = report.images
    return (
        f"{len(duelled)} of {len(report.artworks)} works duelled; "
        f"{images.generated:,} images generated, {images.reused:,} reused."
    )


def rate_text(rate: float | None, interval: tuple[float, float] | None) -> str:
    if rate is None or interval is None:
        return "undefined"
    return f"{percent(rate)} ({percent(interval[0])} to {percent(interval[1])})"


def kind_text(kind: str) -> str:
    return kind.replace("_", " ")


def message_text(case: CaseResult) -> str:
    """The message of a case with details may quote their labels."""
    return one_line(case.message, LONGEST_QUOTING_MESSAGE) if case.details else case.message


def detail_text(detail: Detail, longest_label: int) -> str:
    label = one_line(detail.label, longest_label)
    return f'{detail.status.capitalize()}, {describe_rate(detail.rate)}: "{label}"'


def more_details(case: CaseResult) -> str:
    left = len(case.details) - SHOWN_DETAILS
    return f"The report has {left:,} more of these." if left > 0 else ""


def work_text(work: ArtworkRecord) -> str:
    return f"{shown_title(work.title, work.id)} by {work.artist}"


def reproduce_command(report: Report, case: str) -> str:
    arguments = report.provenance.arguments if report.provenance else []
    # In a folder of its own, so that it does not replace the report that is being read.
    return shlex.join(["arena-bench", "run", *arguments, "--arena-out=arena-case", "--case", case])
