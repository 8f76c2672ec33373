"""Which work or artist of a report the user means."""

from collections.abc import Mapping, Sequence

from arena_bench.errors import InputError, did_you_mean, some
from arena_bench.protocol.artists import Artists
from arena_bench.protocol.works import typed_key
from arena_bench.reports.report import ArtworkRecord


def subject_named(
    typed: str, works: Sequence[ArtworkRecord], aliases: Mapping[str, str] | None
) -> tuple[str, str | None]:
    """The artist, and the work if one was named: by its id, else by its title."""
    artists = Artists((work.artist for work in works), aliases)
    matches = [work for work in works if work.id == typed] or [
        work for work in works if work.title and typed_key(work.title) == typed_key(typed)
    ]
    if len(matches) > 1:
        raise InputError(
            f"Several works have the title {typed!r}: {some(work.id for work in matches)}. "
            "Name one by its id."
        )
    if matches:
        return artists.names[matches[0].artist], matches[0].id
    if typed_key(typed).strip() and (artist := artists.find(typed)):
        return artist, None
    known = [name for work in works for name in (work.id, work.title, work.artist)]
    hint = did_you_mean(typed, known) or f" Its works are {some(work.id for work in works)}."
    raise InputError(f"{typed!r} is no id, title or artist in this report.{hint}")
