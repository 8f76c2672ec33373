"""`summary.md`: the verdict and its reasons, short enough for a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence

from arena_bench.protocol.figures import describe_change, percent
from arena_bench.reports import wording
from arena_bench.reports.caveats import caveats, excused_text, model_name
from arena_bench.reports.headline import headline
from arena_bench.reports.report import Finding, Report

MOST_ITEMS = 10
MOST_CHARACTERS = 400
MOST_COMMAND_CHARACTERS = 4000
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
# GitHub and GitLab link mentions, references, addresses and emoji after Markdown is parsed, so a
# backslash does not stop them. An invisible word joiner does.
_LINKED = re.compile(r"(?i)(?<=[@#!~%&$])(?=[\w\"])|(?<=:)(?=/|[\w+-]+:)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"


def summary_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## arena-bench: {report.verdict.upper()}"
    yield f"**{_text(headline(report))}**"
    yield from (f"> {caveat}" for caveat in caveats(report))
    if report.provenance:
        baseline = report.provenance.baseline
        against = f", against the baseline {_text(baseline.model)}" if baseline else ""
        yield f"Model: {_text(model_name(report) or '')}{against}. {wording.scope(report)}"
    yield excused_text(report)
    yield from _reasons(report)
    yield _rates(report)
    yield _text(wording.judge_text(report))
    yield _bullets([f"Note: {_text(note)}" for note in report.notes])
    yield f"The pictures are in `report.html`. {wording.WHAT_A_FINDING_MEANS}"


def _reasons(report: Report) -> Iterator[str]:
    reasons = wording.reasons(report)
    if not reasons:
        return
    names = {work.id: wording.work_text(work) for work in report.artworks}
    yield "### Why"
    yield _bullets([_reason(one, names) for one in reasons])
    yield f"Failed cases: {wording.failure_counts(report)}."
    case = next((one.case for one in reasons if one.kind not in ("run", "custom")), None)
    if case and report.provenance:
        command = wording.printable(wording.reproduce_command(report, case))
        if len(command) <= MOST_COMMAND_CHARACTERS:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
            yield f"To repeat a failed case:\n\n{fence}sh\n{command}\n{fence}"


def _reason(finding: Finding, names: dict[str, str]) -> str:
    about = [
        names.get(finding.artwork or "", finding.artist),
        finding.metric and f"({finding.metric})",
    ]
    subject = _text(" ".join(filter(None, about)))
    label = f"**{finding.status.capitalize()}** {subject}".rstrip()
    return f"{label}: {_text(finding.message)}"


def _rates(report: Report) -> str:
    compared = any(metric.regression for metric in report.metrics.values())
    header = ["Metric", "Leak rate (95% bounds)", "Duels judged", "Challenger wins, by the paper"]
    rows = []
    for name, metric in report.metrics.items():
        if not metric.ledger:
            continue
        shares = (metric.coverage, metric.challenger_win_rate)
        row = [_text(name), wording.rate_text(metric.leak_rate, metric.interval)]
        row += [percent(one.value) if one and one.value is not None else "–" for one in shares]
        if compared:
            change = metric.regression and metric.regression.overall
            row.append(describe_change(change) if change else "–")
        rows.append(row)
    return _table([*header, "Since the baseline"] if compared else header, rows) if rows else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _bullets(items: Sequence[str]) -> str:
    """Each item begins with our own words, so that no user's text can start a block."""
    lines = [f"- {item}" for item in items[:MOST_ITEMS]]
    if hidden := len(items) - len(lines):
        lines.append(f"- and {hidden:,} more")
    return "\n".join(lines)


def _text(text: str) -> str:
    line = wording.printable(" ".join(text.split()))
    if len(line) > MOST_CHARACTERS:
        line = line[:MOST_CHARACTERS] + "…"
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(_WORD_JOINER, line))
