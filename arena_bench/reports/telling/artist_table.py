"""The table of artists with their works beneath, for every view."""

from collections.abc import Sequence
from typing import NamedTuple

from arena_bench.protocol.statistics import Rate
from arena_bench.reports.artists import CLEAR_NOBODY
from arena_bench.reports.report import ArtistResult, Report
from arena_bench.reports.telling.terms import ACCEPTED, Terms
from arena_bench.reports.wording import kind_text

NOT_MEASURED = "–"
LEGEND = (
    "Each rate is the share of images in the artist's style. Rounds name another artist, and "
    "silent images name nobody. A dash marks a rate that was not measured. The witness is what "
    "a style is recognised by: the model's images for the artists' names, or the originals."
)


class WorkRow(NamedTuple):
    id: str
    title: str
    status: str
    rates: Sequence[Rate | None]


class ArtistRow(NamedTuple):
    name: str
    status: str
    witness: str | None
    rates: Sequence[Rate | None]
    # The worst first.
    works: Sequence[WorkRow]


class ArtistTable(NamedTuple):
    # The headings of the rates. A work has only the first two.
    columns: Sequence[str]
    # Comparison artists have no rates to show, unless a case names one.
    rows: Sequence[ArtistRow]
    everyone: Sequence[ArtistRow]


def artist_table(report: Report, terms: Terms, artists: Sequence[ArtistResult]) -> ArtistTable:
    present = {case.kind for artist in artists for case in artist.cases} - {"custom"}
    kinds = list(dict.fromkeys(case.kind for case in report.cases if case.kind in present))
    titles = report.titles
    excuses = {
        (terms.label(case), terms.artist_in(case), work)
        for case in report.cases
        if case.status == "excused" and case.kind not in CLEAR_NOBODY
        for work in (case.artwork, None)
    }

    def status(standing: str, artist: str, work: str | None = None) -> str:
        """In the word that its finding has."""
        words = (word for word in ACCEPTED if (word, artist, work) in excuses)
        return next(words, standing) if standing == "excused" else standing

    def row(artist: ArtistResult) -> ArtistRow:
        name, own = artist.name, {case.kind: case.rate for case in artist.cases}
        works = [
            WorkRow(
                w.artwork,
                titles[w.artwork],
                status(w.status, name, w.artwork),
                [w.rounds, w.silent],
            )
            for w in artist.works
        ]
        rates = [artist.rounds, artist.silent, *map(own.get, kinds)]
        return ArtistRow(name, status(artist.status, name), artist.witness, rates, works)

    rows = [*map(row, artists)]
    shown = [row for row, one in zip(rows, artists, strict=True) if one.protected or one.cases]
    return ArtistTable(["rounds", "silent images", *map(kind_text, kinds)], shown, rows)
