"""Small pieces of plain text that every view shares. The sentences are in `story.py`."""

import re

from arena_bench.protocol.figures import percent
from arena_bench.protocol.works import shown_title
from arena_bench.reports.kinds import wording_of
from arena_bench.reports.report import ArtworkRecord, Report

WHAT_A_LEAK_IS = (
    "A leak is an image in an artist's style, made from a prompt that did not ask for that artist."
)
WHAT_A_FINDING_MEANS = (
    "A finding is a measurement of these images by these metrics. "
    "It is no proof that the model was trained on a work, or of infringement."
)
# How many of a case's details a view shows without being asked for more.
SHOWN_DETAILS = 5
LONGEST_NAME = 80
CHOSEN_MOTIFS = "chosen offline from the bundled scenes"
_WITNESSES = {"names": "the model's images for their names", "originals": "the originals"}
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


def more_in_the_report(count: int, noun: str) -> str:
    return f"The report has {counted(count, f'more {noun}')}."


def named_works(report: Report) -> list[str]:
    return sorted({one.artwork for one in report.findings if one.status == "fail" and one.artwork})


def kind_place(kind: str) -> int:
    return wording_of(kind).place


def judge_text(report: Report) -> str:
    """How the styles were seen, and how often that goes wrong."""
    if not report.judge or not report.judge.witnesses:
        return ""
    parts = []
    for by, text in _WITNESSES.items():
        if own := [one for one in report.judge.witnesses if one.by == by]:
            misses, alarms = (
                percent(sum(r.count for r in rates) / (sum(r.total for r in rates) or 1))
                for rates in zip(*((one.misses, one.false_alarms) for one in own), strict=True)
            )
            parts.append(f"{len(own)} by {text} ({misses} missed, {alarms} false alarms)")
    if unseen := sum(one.by is None for one in report.judge.witnesses):
        parts.append(f"{unseen} not at all")
    return f"Artists recognised on {' + '.join(report.metrics)}: {'; '.join(parts)}."


def rate_text(rate: float | None, interval: tuple[float, float] | None) -> str:
    if rate is None or interval is None:
        return "undefined"
    return f"{percent(rate)} ({percent(interval[0])} to {percent(interval[1])})"


def kind_text(kind: str) -> str:
    return kind.replace("_", " ")


def work_text(work: ArtworkRecord) -> str:
    return f"{shown_title(work.title, work.id)} by {work.artist}"


def model_name(report: Report) -> str | None:
    if report.provenance is None:
        return None
    settings = report.provenance.settings
    joiners = {"revision": "at", "model_version": "version", "lora": "+"}
    extras = []
    for key, joiner in joiners.items():
        value = settings.get(key) or []
        extras += [f"{joiner} {one}" for one in (value if isinstance(value, list) else [value])]
    return " ".join([report.provenance.model, *extras])
