"""`summary.md`: the verdict and its reasons, short enough for a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence

from arena_bench.protocol.figures import describe_change, percent
from arena_bench.protocol.statistics import Rate
from arena_bench.reports import wording
from arena_bench.reports.report import Report
from arena_bench.reports.story import Story, story_of
from arena_bench.reports.telling.artist_table import LEGEND, NOT_MEASURED, ArtistTable
from arena_bench.reports.telling.parts import Account

MOST_ITEMS = 10
MOST_CHARACTERS = 400
MOST_WORKS_AN_ARTIST = 3
MOST_NOT_BLOCKING = 5
MOST_COMMAND_CHARACTERS = 4000
LONGEST_LABEL = 120
LONGEST_PROMPT = 300
LONGEST_MESSAGE = 500
LONGEST_SENTENCE = 1200
LONGEST_PARAGRAPH = 2500
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
# GitHub and GitLab link mentions, references, addresses and emoji after Markdown is parsed, so a
# backslash does not stop them. An invisible word joiner does.
_LINKED = re.compile(r"(?i)(?<=[@#!~%&$])(?=[\w\"])|(?<=:)(?=/|[\w+-]+:)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"


def summary_markdown(report: Report) -> str:
    return "\n\n".join(block.rstrip() for block in _blocks(report) if block) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    story = story_of(report)
    yield f"## arena-bench: {report.verdict.upper()}"
    decision, why = (escaped(one, LONGEST_PARAGRAPH) for one in (story.decision, story.why))
    yield f"**{decision}** {why}"
    yield f"**Next:** {escaped(story.next_step, LONGEST_PARAGRAPH)}"
    if story.scope.facts:
        yield wording.WHAT_A_LEAK_IS
    yield from (f"> {caveat}" for caveat in story.caveats)
    yield _bullets(
        [f"{r.label}: **{escaped(r.figure)}** ({escaped(r.detail)})" for r in story.rates]
    )
    yield from _accounts("Findings", story.findings, MOST_ITEMS)
    yield from _commands(story.findings)
    yield from _accounts("Not blocking", story.not_blocking, MOST_NOT_BLOCKING)
    yield from _scope(story)
    yield _bullets([f"Note: {escaped(note)}" for note in report.notes])
    yield from _artists(story.artists)
    if story.method:
        yield "### Method"
        yield escaped(story.method, LONGEST_PARAGRAPH)
        yield escaped(wording.judge_text(report))
        yield from _duels(report)
        yield f"The pictures are in `report.html`. {wording.WHAT_A_FINDING_MEANS}"


def _accounts(heading: str, accounts: Sequence[Account], most: int) -> Iterator[str]:
    if not accounts:
        return
    items, step = [], ""
    for one in accounts[:most]:
        below = [line.text(LONGEST_LABEL) for line in one.lines[: wording.SHOWN_DETAILS]]
        below.append(one.more_lines)
        if one.examples and not one.lines:
            below.append(one.examples[0].text(LONGEST_PROMPT))
        if one.next_step:
            below.append(f"Next: {'the same.' if one.next_step == step else one.next_step}")
        step = one.next_step
        sentence = escaped(one.sentence, LONGEST_SENTENCE if one.lines else LONGEST_MESSAGE)
        first = f"**{one.label.capitalize()}: {escaped(one.heading)}.** {sentence}"
        items.append("\n  - ".join([first, *map(escaped, filter(None, below))]))
    yield f"### {heading}"
    yield _bullets(items, len(accounts) - len(items))


def _commands(findings: Sequence[Account]) -> Iterator[str]:
    """Of the first finding that has any."""
    for purpose, given in next(filter(None, (one.commands for one in findings)), []):
        command = wording.printable(given)
        if len(command) <= MOST_COMMAND_CHARACTERS:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
            yield f"{purpose}:\n\n{fence}sh\n{command}\n{fence}"


def _scope(story: Story) -> Iterator[str]:
    scope = story.scope
    if scope.facts:
        yield "### What was tested"
        yield escaped(f"{scope.covers} {story.tally}", LONGEST_PARAGRAPH)
        yield _bullets([f"{label}: {escaped(text)}" for label, text in scope.facts.items()])
        yield escaped(" ".join(scope.not_covered), LONGEST_PARAGRAPH)


def _artists(table: ArtistTable) -> Iterator[str]:
    if not table.rows:
        return
    rows = []
    for artist in table.rows[:MOST_ITEMS]:
        name = f"**{escaped(artist.name, wording.LONGEST_NAME)}**"
        rows.append(
            [name, artist.status, artist.witness or NOT_MEASURED, *map(_rate, artist.rates)]
        )
        for work in artist.works[:MOST_WORKS_AN_ARTIST]:
            title = f"↳ {escaped(work.title, wording.LONGEST_NAME)}"
            rows.append([title, work.status, "", *map(_rate, work.rates)])
        if hidden := len(artist.works[MOST_WORKS_AN_ARTIST:]):
            rows.append([f"↳ and {wording.counted(hidden, 'more work')}"])
    header = ["Artist", "Status", "Witness", *map(str.capitalize, table.columns)]
    yield "### Artists"
    yield markdown_table(header, ([*row, *[""] * (len(header) - len(row))] for row in rows))
    if hidden := len(table.rows[MOST_ITEMS:]):
        yield wording.more_in_the_report(hidden, "artist")
    yield LEGEND


def _rate(rate: Rate | None) -> str:
    return wording.rate_text(rate.value, rate.interval) if rate else NOT_MEASURED


def _duels(report: Report) -> Iterator[str]:
    compared = any(metric.regression for metric in report.metrics.values())
    header = ["Metric", "Rounds that leak (95% bounds)", "Duels judged", "Challenger wins"]
    rows = []
    for name, metric in report.metrics.items():
        if not metric.ledger:
            continue
        shares = (metric.coverage, metric.challenger_win_rate)
        leaks = wording.rate_text(metric.leak_rate, metric.interval)
        row = [escaped(name), leaks if metric.interval else "–"]
        row += [percent(one.value) if one and one.value is not None else "–" for one in shares]
        if compared:
            change = metric.regression and metric.regression.overall
            row.append(describe_change(change) if change else "–")
        rows.append(row)
    if rows:
        yield "The paper's duels are among each metric's best-imitated works alone:"
        yield markdown_table([*header, "Since the baseline"] if compared else header, rows)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _bullets(items: Sequence[str], hidden: int = 0) -> str:
    """Each item begins with our own words, so that no user's text can start a block."""
    lines = [f"- {item}" for item in items[:MOST_ITEMS]]
    if more := hidden + len(items) - len(lines):
        lines.append(f"- and {more:,} more")
    return "\n".join(lines)


def escaped(text: str, most: int = MOST_CHARACTERS) -> str:
    line = wording.one_line(text, most)
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(_WORD_JOINER, line))
