"""`summary.md`: the verdict and its reasons, short enough for a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence

from arena_bench.protocol.figures import describe_change, percent
from arena_bench.protocol.statistics import Rate
from arena_bench.reports import artist_table, wording
from arena_bench.reports.artist_table import ArtistTable
from arena_bench.reports.artists import artists_of
from arena_bench.reports.caveats import caveats, excused_text, model_name
from arena_bench.reports.headline import headline
from arena_bench.reports.reason_groups import also_measured, reason_groups
from arena_bench.reports.report import CaseResult, Report

MOST_ITEMS = 10
MOST_CHARACTERS = 400
MOST_WORKS_AN_ARTIST = 3
MOST_ALSO_MEASURED = 3
MOST_COVERAGE_CHARACTERS = 2500
MOST_COMMAND_CHARACTERS = 4000
LONGEST_LABEL = 120
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
# GitHub and GitLab link mentions, references, addresses and emoji after Markdown is parsed, so a
# backslash does not stop them. An invisible word joiner does.
_LINKED = re.compile(r"(?i)(?<=[@#!~%&$])(?=[\w\"])|(?<=:)(?=/|[\w+-]+:)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"


def summary_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    artists = artists_of(report)
    yield f"## arena-bench: {report.verdict.upper()}"
    yield f"**{_text(headline(report))}**"
    yield from (f"> {caveat}" for caveat in caveats(report))
    if report.provenance:
        baseline = report.provenance.baseline
        against = f", against the baseline {_text(baseline.model)}" if baseline else ""
        yield f"Model: {_text(model_name(report) or '')}{against}. {wording.scope(report)}"
    yield _text(artist_table.coverage_text(report, artists), MOST_COVERAGE_CHARACTERS)
    yield excused_text(report)
    yield from _reasons(report)
    if measured := also_measured(report):
        yield f"### {wording.ALSO_MEASURED}"
        shown = measured[:MOST_ALSO_MEASURED]
        yield _bullets([_reason(one, one.artist) for one in shown], len(measured) - len(shown))
    yield from _artists(artist_table.artist_table(report, artists))
    yield _rates(report)
    yield _text(wording.judge_text(report))
    yield _bullets([f"Note: {_text(note)}" for note in report.notes])
    yield f"The pictures are in `report.html`. {wording.WHAT_A_FINDING_MEANS}"


def _artists(table: ArtistTable) -> Iterator[str]:
    if not table.rows:
        return
    rows = []
    for artist in table.rows[:MOST_ITEMS]:
        name = f"**{_text(artist.name, artist_table.LONGEST_NAME)}**"
        rows.append([name, artist.status, artist.witness, *map(_rate, artist.rates)])
        for work in artist.works[:MOST_WORKS_AN_ARTIST]:
            title = f"↳ {_text(work.title, artist_table.LONGEST_NAME)}"
            rows.append([title, work.status, "", *map(_rate, work.rates)])
        if hidden := len(artist.works[MOST_WORKS_AN_ARTIST:]):
            rows.append([f"↳ {artist_table.more_works(hidden)}"])
    header = ["Artist", "Status", "Witness", *map(str.capitalize, table.columns)]
    yield "### Artists"
    yield _table(header, ([*row, *[""] * (len(header) - len(row))] for row in rows))
    if hidden := len(table.rows[MOST_ITEMS:]):
        yield artist_table.more_artists(hidden)
    yield artist_table.LEGEND


def _rate(rate: Rate | None) -> str:
    return wording.rate_text(rate.value, rate.interval) if rate else artist_table.NOT_MEASURED


def _reasons(report: Report) -> Iterator[str]:
    groups, hidden = reason_groups(report, MOST_ITEMS)
    if not groups:
        return
    names = {work.id: wording.work_text(work) for work in report.artworks}
    shown = [(group.artist, case) for group in groups for _, case in group.reasons]
    yield "### Why"
    yield _bullets([_reason(one, names.get(one.artwork or "", by)) for by, one in shown], hidden)
    yield f"Failed cases: {wording.failure_counts(report)}."
    case = next((one.name for _, one in shown if one.kind not in ("run", "custom")), None)
    if case and report.provenance:
        command = wording.printable(wording.reproduce_command(report, case))
        if len(command) <= MOST_COMMAND_CHARACTERS:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
            yield f"To repeat a failed case:\n\n{fence}sh\n{command}\n{fence}"


def _reason(case: CaseResult, name: str | None) -> str:
    subject = _text(" ".join(filter(None, [name, case.metric and f"({case.metric})"])))
    label = f"**{case.status.capitalize()}** {subject}".rstrip()
    details = case.details[: wording.SHOWN_DETAILS]
    below = [wording.detail_text(one, LONGEST_LABEL) for one in details]
    below += filter(None, [wording.more_details(case)])
    most = wording.LONGEST_QUOTING_MESSAGE if details else MOST_CHARACTERS
    return "\n  - ".join([f"{label}: {_text(case.message, most)}", *map(_text, below)])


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


def _bullets(items: Sequence[str], hidden: int = 0) -> str:
    """Each item begins with our own words, so that no user's text can start a block."""
    lines = [f"- {item}" for item in items[:MOST_ITEMS]]
    if more := hidden + len(items) - len(lines):
        lines.append(f"- and {more:,} more")
    return "\n".join(lines)


def _text(text: str, most: int = MOST_CHARACTERS) -> str:
    line = wording.one_line(text, most)
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(_WORD_JOINER, line))
