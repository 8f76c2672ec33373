"""The table of artists with their works beneath, for every view."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_bench.protocol.statistics import Rate
from arena_bench.protocol.works import shown_title
from arena_bench.reports.report import ArtistResult, Report, Standing
from arena_bench.reports.wording import counted, kind_text

NOT_MEASURED = "–"
LEGEND = (
    "Each rate is the share of images in the artist's style. Rounds name another artist, and "
    "silent images name nobody. A dash marks a rate that was not measured."
)


@dataclass(frozen=True)
class WorkRow:
    id: str
    title: str
    status: Standing
    rates: Sequence[Rate | None]


@dataclass(frozen=True)
class ArtistRow:
    name: str
    status: Standing
    witness: str
    rates: Sequence[Rate | None]
    # The worst first.
    works: Sequence[WorkRow]


@dataclass(frozen=True)
class ArtistTable:
    # The headings of the rates. A work has only the first two.
    columns: Sequence[str]
    rows: Sequence[ArtistRow]


def artist_table(report: Report, artists: Sequence[ArtistResult]) -> ArtistTable:
    """Comparison artists have no rates to show, unless a case names one."""
    shown = [artist for artist in artists if artist.protected or artist.cases]
    present = {case.kind for artist in shown for case in artist.cases} - {"custom"}
    kinds = list(dict.fromkeys(case.kind for case in report.cases if case.kind in present))
    titles = {work.id: shown_title(work.title, work.id) for work in report.artworks}

    def row(artist: ArtistResult) -> ArtistRow:
        own = {case.kind: case.rate for case in artist.cases}
        return ArtistRow(
            artist.name,
            artist.status,
            artist.witness or NOT_MEASURED,
            [artist.rounds, artist.silent, *map(own.get, kinds)],
            [
                WorkRow(one.artwork, titles[one.artwork], one.status, [one.rounds, one.silent])
                for one in artist.works
            ],
        )

    return ArtistTable(["rounds", "silent images", *map(kind_text, kinds)], [*map(row, shown)])


def more_works(count: int) -> str:
    return f"and {counted(count, 'more work')}"


def more_artists(count: int) -> str:
    return f"The report has {counted(count, 'more artist')}."
