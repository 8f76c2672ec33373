"""Scores and feature vectors, by an image's pixels and a metric's definition.

Everything here can be computed again from the images, so damage is repaired by forgetting.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_bench.devices import same_probe
from arena_bench.engine.store import Store
from arena_bench.files import digest_of, write_atomically
from arena_bench.metrics.base import Metric

INDEX_FILE = "arena-scores.sqlite"
_WAIT_FOR_OTHER_RUNS_SECONDS = 120
_SCORE = np.dtype([("original", "<u8"), ("score", "<f8")])
_VECTOR = np.dtype("<f2")
_TABLE = """CREATE TABLE IF NOT EXISTS scores (
    image TEXT, definition TEXT, seconds REAL, crc INTEGER, scores BLOB, vector BLOB,
    PRIMARY KEY (image, definition))"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_READONLY_DBMOVED")


@dataclass(frozen=True)
class Scored:
    # By `original_key`.
    scores: Mapping[int, float]
    vector: NDArray[np.float16]
    seconds: float


def original_key(digest: str) -> int:
    return int(digest[:16], 16)


def _crc(image: str, definition: str, scores: bytes, vector: bytes) -> int:
    return zlib.crc32(f"{image}{definition}".encode() + scores + vector)


def _decoded(row: Sequence[object]) -> Scored | None:
    match row:
        case (str(image), str(metric), float(seconds), crc, bytes(scores), bytes(vector)):
            if crc == _crc(image, metric, scores, vector):
                pairs: list[Any] = np.frombuffer(scores, _SCORE).tolist()
                return Scored(dict(pairs), np.frombuffer(vector, _VECTOR), seconds)
    return None


class ScoreIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.path = store.folder / INDEX_FILE
        self.was_rebuilt = False
        self.notes: list[str] = []

    def key_of(self, metric: Metric) -> str | None:
        """What its scores are kept under, if they are kept."""
        if not metric.is_stored:
            self.notes.append(
                f"{metric.name} has no `fingerprint` attribute, so no later run reuses its scores."
            )
            return None
        if not metric.probe:
            return metric.definition
        # The probe is part of the key, and is remembered since rounding varies from run to run.
        memo = self._store.folder / "probes" / f"{metric.definition}.json"
        with suppress(OSError, ValueError, TypeError):
            if same_probe(metric.probe, earlier := json.loads(memo.read_bytes())):
                return digest_of(metric.definition, earlier)
            self.notes.append(
                f"{metric.name} has changed, though its `fingerprint` has not. The scores that it "
                "gave before were not reused."
            )
        with suppress(OSError):
            write_atomically(memo, json.dumps(metric.probe).encode())
        return digest_of(metric.definition, metric.probe)

    def get(self, definition: str, images: Iterable[str]) -> dict[str, Scored]:
        wanted = list(dict.fromkeys(images))
        query = "SELECT * FROM scores WHERE image = ? AND definition = ?"

        def read(index: sqlite3.Connection) -> dict[str, Scored]:
            index.execute("BEGIN")
            rows = {one: index.execute(query, (one, definition)).fetchone() for one in wanted}
            return {one: scored for one, row in rows.items() if row and (scored := _decoded(row))}

        return self._using(read) if wanted and self.path.is_file() else {}

    def put(self, definition: str, scored: Mapping[str, Scored]) -> None:
        rows = []
        for image, one in scored.items():
            scores = np.array(list(one.scores.items()), _SCORE).tobytes()
            vector = one.vector.astype(_VECTOR).tobytes()
            crc = _crc(image, definition, scores, vector)
            rows.append((image, definition, one.seconds, crc, scores, vector))
        self._using(
            lambda index: index.executemany("REPLACE INTO scores VALUES (?,?,?,?,?,?)", rows)
        )

    def count(self) -> tuple[int, int]:
        """How many rows are sound, and how many are damaged."""

        def read(index: sqlite3.Connection) -> tuple[int, int]:
            sound = [_decoded(row) is not None for row in index.execute("SELECT * FROM scores")]
            return sum(sound), len(sound) - sum(sound)

        return self._using(read) if self.path.is_file() else (0, 0)

    def keep_only(self, images: Iterable[str]) -> None:
        kept = set(images)

        def delete(index: sqlite3.Connection) -> None:
            rows = index.execute("SELECT rowid, * FROM scores")
            stale = [(row[0],) for row in rows if row[1] not in kept or not _decoded(row[1:])]
            index.executemany("DELETE FROM scores WHERE rowid = ?", stale)
            index.commit()
            index.execute("VACUUM")

        if self.path.is_file():
            self._using(delete)

    def _using[Result](
        self, work: Callable[[sqlite3.Connection], Result], retry: bool = True
    ) -> Result:
        """One connection for each use, so that threads and other runs need no more care."""
        with self._store.writing():
            try:
                connection = sqlite3.connect(self.path, timeout=_WAIT_FOR_OTHER_RUNS_SECONDS)
                with closing(connection) as index, index:
                    index.text_factory = lambda text: text.decode(errors="replace")
                    index.execute(_TABLE)
                    return work(index)
            except sqlite3.DatabaseError as error:
                kind = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
                if not retry or not kind.startswith(_DAMAGE):
                    raise OSError(f"{self.path.name}: {error}") from None
                if kind != "SQLITE_READONLY_DBMOVED":  # Then another run has already replaced it.
                    self.path.unlink(missing_ok=True)
                    self.was_rebuilt = True
        return self._using(work, retry=False)
