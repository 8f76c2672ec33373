"""Works that share an id: a clash, or one work that is filed under each of its styles."""

import filecmp
from collections.abc import Sequence

from arena_bench.collection.entries import Entry
from arena_bench.errors import InputError, Problems


def without_repeats(entries: Sequence[Entry], problems: Problems) -> list[Entry]:
    first: dict[str, Entry] = {}
    kept = []
    for entry in entries:
        earlier = entry if entry.flaw else first.setdefault(entry.id, entry)
        if earlier is not entry:
            if _is_one_work(earlier, entry):
                continue
            problems.add(
                f"The id {entry.id!r} belongs to two works: {earlier.where} and {entry.where}. "
                "Remove one, or give it another id or file name."
            )
        kept.append(entry)
    return kept


def _is_one_work(a: Entry, b: Entry) -> bool:
    if (a.source, a.title, a.artist, a.motifs) != (b.source, b.title, b.artist, b.motifs):
        return False
    # Pillow is slow to import, and most collections repeat nothing.
    from arena_bench.collection.originals import thumbprint_of
    from arena_bench.collection.thumbprints import same_picture

    try:
        if a.path.suffix == b.path.suffix and filecmp.cmp(a.path, b.path, shallow=False):
            return a.path != b.path
        return same_picture(thumbprint_of(a.path), thumbprint_of(b.path))
    except (OSError, InputError):
        return False
