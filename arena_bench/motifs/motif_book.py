"""`motifs.json`, and the record beside it of which model wrote what.

A work's pool may be added to only while it is exactly what the record says that models wrote.
Once a person has written, changed or deleted any of it, it is theirs.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter

from arena_bench import files
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.motif_file import key_of, read_motifs
from arena_bench.collection.text_files import tidy
from arena_bench.errors import InputError


class Written(BaseModel):
    text: str
    model: str


class Record(BaseModel):
    """What models have written for one work."""

    text_only: bool = False
    elements: list[Written] = []
    motifs: list[Written] = []
    # Motifs on their way to motifs.json. Two files cannot be replaced at once; this is how a
    # run that was killed between the two is told from a person's deletion.
    unsaved: list[Written] = []

    def settle(self, pool: Sequence[str]) -> None:
        self.motifs += [motif for motif in self.unsaved if motif.text in pool]
        self.unsaved = []


_RECORDS = TypeAdapter(dict[str, Record])


def record_path(motif_file: Path) -> Path:
    return motif_file.with_suffix(".record.json")


@contextmanager
def open_book(path: Path, works: Sequence[Artwork]) -> Iterator[MotifBook]:
    """Only one run at a time may write to a file."""
    path = path.resolve()
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is not a writable folder. Give --motifs FILE elsewhere.")
    lock = FileLock(files.cache_folder() / "locks" / files.digest_of(str(path)), blocking=False)
    try:
        held = lock.acquire()
    except Timeout:
        raise InputError(f"Another `arena-bench motifs` is writing {path}. Wait for it.") from None
    with held:
        yield MotifBook(path, works)


class MotifBook:
    def __init__(self, path: Path, works: Sequence[Artwork]) -> None:
        self.path = path
        self._works = {work.id: work for work in works}
        self._records = self._read_records()
        self._pools = self._read_pools()
        # The collection gave these their motifs from some other file.
        self._elsewhere = {work.id for work in works if work.motifs and not self._pool(work.id)}
        self._waiting: dict[str, Record] = {}
        if any(record.unsaved for record in self._records.values()):
            self._settle()

    def record(self, work_id: str) -> Record:
        return self._records.get(work_id, Record())

    def is_open(self, work_id: str) -> bool:
        """Whether a model may add to this work's pool."""
        written = tuple(motif.text for motif in self.record(work_id).motifs)
        return work_id not in self._elsewhere and self._pool(work_id) == written

    def is_emptied(self, work_id: str) -> bool:
        """Whether a person deleted all that models wrote, and left the work with no motifs."""
        has_motifs = work_id in self._elsewhere or self._pool(work_id)
        return bool(self.record(work_id).motifs) and not has_motifs

    def add(self, work_id: str, record: Record) -> None:
        """Queues `record.unsaved` for the next save."""
        self._waiting[work_id] = record

    def save(self) -> None:
        """Adds what is queued to the file as it is now, which a person may just have edited."""
        waiting, self._waiting = self._waiting, {}
        while waiting and not self._try_save(waiting):
            self._settle()

    def _try_save(self, waiting: dict[str, Record]) -> bool:
        before = self._content()
        self._pools = self._read_pools()
        records = {id: new.model_copy(deep=True) for id, new in waiting.items() if self.is_open(id)}
        if not records:
            return True
        added = {id: [motif.text for motif in new.unsaved] for id, new in records.items()}
        if self._content() != before:
            return False
        content = _extended(before, added)
        self._records |= records
        self._write_records()
        # Checked again at the last moment, since editors take no lock.
        if self._content() != before:
            return False
        files.write_atomically(self.path, content)
        self._pools |= {id: (*self._pool(id), *motifs) for id, motifs in added.items()}
        self._settle()
        return True

    def _settle(self) -> None:
        for id, record in self._records.items():
            record.settle(self._pools.get(id, ()))
        self._write_records()

    def _pool(self, work_id: str) -> tuple[str, ...]:
        key = key_of(work_id, self._works[work_id].path, self._pools, self._works)
        return self._pools.get(key, ())

    def _content(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b"{}"

    def _read_pools(self) -> dict[str, tuple[str, ...]]:
        return read_motifs(self.path) if self.path.exists() else {}

    def _read_records(self) -> dict[str, Record]:
        path = record_path(self.path)
        if not path.exists():
            return {}
        try:
            return _RECORDS.validate_json(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(
                f"{path} is damaged. Restore it, or delete it to have motifs written for every "
                "work that has none."
            ) from error

    def _write_records(self) -> None:
        records = dict(sorted(self._records.items()))
        content = _RECORDS.dump_json(records, indent=2, exclude_defaults=True)
        files.write_atomically(record_path(self.path), content + b"\n")


def _extended(content: bytes, added: dict[str, list[str]]) -> bytes:
    """Other entries keep their order and their exact text, which `read_motifs` would tidy."""
    document = json.loads(content)
    typed = {tidy(key): key for key in document}
    for id, motifs in added.items():
        document.setdefault(typed.get(id, id), []).extend(motifs)
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()
