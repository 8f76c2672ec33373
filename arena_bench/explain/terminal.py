"""An explanation in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from arena_bench.explain import wording
from arena_bench.explain.records import Explanation, SuspectWords
from arena_bench.protocol.figures import describe_change
from arena_bench.reports.terminal import plain

_MOST_MOTIFS = 12


def explanation_summary(found: Explanation) -> RenderableType:
    return Group(*_parts(found))


def _parts(found: Explanation) -> Iterator[RenderableType]:
    yield plain(wording.headline(found), "bold")
    yield from map(plain, filter(None, (wording.remainder(found), *found.notes)))
    yield from _table(("where", "in the style"), wording.rates(found))
    for place, trigger in enumerate(found.triggers, 1):
        yield from _suspect(f"Trigger {place}", trigger)
    for suspect in found.unproven:
        yield from _suspect("Suspected, but not shown", suspect)
    if found.answer != "no leak":
        rows = (
            (one.motif, wording.count_text(one.silent), wording.count_text(one.duel))
            for one in found.motifs[:_MOST_MOTIFS]
        )
        yield from _table(("motif", *wording.NAMED.values()), rows)
        if (more := len(found.motifs) - _MOST_MOTIFS) > 0:
            yield plain(f"The page lists {more} more motifs.")
    yield plain(f"\n{wording.cost(found)}", "dim")


def _suspect(title: str, suspect: SuspectWords) -> Iterator[RenderableType]:
    yield plain(f'\n{title}: "{suspect.words}"', "bold")
    yield plain(wording.suspect_text(suspect))
    for one in suspect.experiments:
        before, after = one.examples[0].before, one.examples[0].after
        yield plain(f"- {wording.edit_text(one)}: {wording.result_text(one)}")
        yield plain(f'    before  {wording.count_text(one.before):<8}  as in "{before.prompt}"')
        yield plain(f'    after   {wording.count_text(one.after):<8}  as in "{after.prompt}"')
        yield plain(f"    change  {describe_change(one.change)}")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[RenderableType]:
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(plain, row))
    if table.rows:
        yield from ("", table)
