"""Fills a report's `images` folder within a size budget, reusing the files that are there."""

import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_bench import thumbnails
from arena_bench.errors import InputError
from arena_bench.files import write_atomically
from arena_bench.protocol.records import Duel, EntryTrial, ExtraRound, Picture, Round, SilentTrial
from arena_bench.reports.folder import (
    IMAGES_FOLDER,
    Pictures,
    large_path,
    original_path,
    picture_path,
)
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.story import Story
from arena_bench.reports.wording import SHOWN_DETAILS

FOLDER_BYTES = 57_000_000
# What a round or a trial's image costs in the JSON, HTML, JUnit and CSV files together.
TEXT_BYTES_A_PICTURE = 850
# However much text a very large run has, its pictures get this.
LEAST_PICTURE_BYTES = 30_000_000
MOST_ENLARGED = 48
_MOST_FINDINGS_ENLARGED = 12
# Originals outside the roster are decoded at some cost and seldom looked at.
_MOST_ORIGINALS = 120
LARGE_SIDE = 512
LARGE_BYTES = 64_000
# Lists the files that are ours to remove.
INDEX = f"{IMAGES_FOLDER}/arena-bench-index.txt"
_DISK_BLOCK = 4096


@contextmanager
def gallery(
    report: Report, story: Story, folder: Path, pictures: Pictures, show_originals: bool
) -> Iterator[set[str]]:
    """Gives the paths that the page may use. Stale files go only once the new page is written."""
    text_bytes = TEXT_BYTES_A_PICTURE * _picture_count(report)
    images = _Images(folder, pictures, max(LEAST_PICTURE_BYTES, FOLDER_BYTES - text_bytes))
    told = story.findings + story.not_blocking
    examples = [example for one in told for example in one.examples]
    examples += (e for one in told for line in one.lines[:SHOWN_DETAILS] for e in line.examples)
    rounds = _leaked_rounds(report)
    leaks = [*_evidence(report.cases), *rounds, *_silent_hits(report)]
    try:
        images.add_thumbnails(leaks, required=True)
        images.add_thumbnails((one.expected for one in examples if one.expected), required=True)
        images.add_thumbnails((image for one in told for image in one.samples), required=True)
        if show_originals:
            named = (work for one in examples for work in (one.original, one.asked_for))
            wanted = {*_originals(report, [one.work for one in told]), *named}
            shown = (work for work in report.artworks if work.id in wanted)
            images.add_large({original_path(one): pictures.original(one.id) for one in shown})
        images.add_thumbnails(_beside_the_failures(report, leaks))
        if images.room > MOST_ENLARGED * LARGE_BYTES:
            first = _evidence(one.case for one in told[:_MOST_FINDINGS_ENLARGED])
            names = list(dict.fromkeys(one.image for one in (*first, *rounds)))
            sources = {large_path(name): pictures.full(name) for name in names[:MOST_ENLARGED]}
            images.add_large(sources, wider_than=thumbnails.SIDE)
        images.add_thumbnails(_the_rest(report))
        yield images.kept
        # After a run that broke off, these may be the only pictures of the next run's baseline.
        if report.provenance:
            images.remove_stale(also=map(original_path, report.artworks))
    finally:
        images.write_index()


def _evidence(cases: Iterable[CaseResult]) -> Iterator[Picture]:
    """Their own, and that of the details which every view shows."""
    for case in cases:
        yield from case.evidence
        yield from (one for detail in case.details[:SHOWN_DETAILS] for one in detail.evidence)


def _leaked_rounds(report: Report) -> list[Round | ExtraRound]:
    """The clearest first."""
    rounds: list[Round | ExtraRound] = [one for duel in _duels(report) for one in duel.rounds]
    leaked = (one for one in rounds + report.extra_rounds if one.leaked)
    return sorted(leaked, key=lambda one: -(one.position or 0))


def _silent_hits(report: Report) -> Iterator[Picture]:
    trials = (trial for metric in report.metrics.values() for trial in metric.silent_trials)
    return (one for trial in trials for one in trial.images if one.hit)


def _originals(report: Report, failed: Iterable[str | None]) -> list[str]:
    duellists = _duellists(report)
    protected_first = sorted(report.artworks, key=lambda work: not work.protected)
    ordered = dict.fromkeys([*duellists, *filter(None, failed), *(w.id for w in protected_first)])
    return list(ordered)[: max(_MOST_ORIGINALS, len(duellists) + _MOST_FINDINGS_ENLARGED)]


def _beside_the_failures(report: Report, leaks: Iterable[Picture]) -> Iterator[Picture]:
    """The other details, and what a leak is compared with: its trials, baseline twin and duel."""
    yield from _of_details(report)
    failed, seeds = {one.artwork for one in report.findings}, {one.seed for one in leaks}
    yield from (one for trial in _trials(report) if trial.artwork in failed for one in trial.images)
    yield from (one for one in _of_the_baseline(report) if one.seed in seeds)
    yield from (one for duel in _duels(report) if duel.leaked_rounds for one in duel.rounds)


def _the_rest(report: Report) -> Iterator[Picture]:
    yield from _round_by_round(_duels(report))
    duellists = set(_duellists(report))
    for trial in sorted(_trials(report), key=lambda one: one.artwork not in duellists):
        yield from trial.images
    yield from _of_the_baseline(report)
    yield from report.extra_rounds


def _picture_count(report: Report) -> int:
    """Of records, so an image that serves three metrics counts three times."""
    return len([*_the_rest(report), *_of_details(report)])


def _of_details(report: Report) -> Iterator[Picture]:
    return (one for case in report.cases for detail in case.details for one in detail.evidence)


def _of_the_baseline(report: Report) -> Iterator[Picture]:
    earlier = [one.regression for one in report.metrics.values() if one.regression]
    yield from _round_by_round(duel for one in earlier for duel in one.baseline_duels)
    trials = (trial for one in earlier for trial in one.baseline_silent_trials)
    yield from (one for trial in trials for one in trial.images)


def _duels(report: Report) -> Iterator[Duel]:
    return (duel for metric in report.metrics.values() for duel in metric.duels)


def _trials(report: Report) -> Iterator[EntryTrial | SilentTrial]:
    for metric in report.metrics.values():
        yield from metric.entry_trials
        yield from metric.silent_trials


def _duellists(report: Report) -> list[str]:
    return [work for one in report.metrics.values() for work in one.roster + one.newcomers]


def _round_by_round(duels: Iterable[Duel]) -> list[Round]:
    """First rounds first, so that a cut leaves every duel some of its pictures."""
    return sorted((one for duel in duels for one in duel.rounds), key=lambda one: one.number)


class _Images:
    """Paths are relative to the report's folder."""

    def __init__(self, folder: Path, pictures: Pictures, room: int) -> None:
        self.room = room
        self.kept: set[str] = set()
        self._folder, self._thumbnail = folder, pictures.thumbnail
        self._sizes: dict[str, int] = {}
        self._ours: set[str] = set()
        with suppress(FileNotFoundError), os.scandir(folder / IMAGES_FOLDER) as entries:
            self._sizes = {
                f"{IMAGES_FOLDER}/{entry.name}": entry.stat().st_size
                for entry in entries
                if entry.is_file()
            }
            listed = (folder / INDEX).read_text(encoding="utf-8", errors="replace").split()
            self._ours = self._sizes.keys() & listed

    def add_thumbnails(self, wanted: Iterable[Picture], required: bool = False) -> None:
        for picture in wanted:
            if self.room <= 0 and not required:
                return
            path = picture_path(picture.image)
            self._keep(path, None if self._sizes.get(path) else self._thumbnail(picture.image))

    def add_large(self, sources: dict[str, Path | None], wider_than: int = 0) -> None:
        def encoded(path: str) -> bytes | None:
            source = sources[path]
            return _large(source, wider_than) if source and not self._sizes.get(path) else None

        # Few threads, since a museum's scan can take a gigabyte to decode.
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for path, content in zip(sources, pool.map(encoded, sources), strict=True):
                self._keep(path, content)

    def _keep(self, path: str, content: bytes | None) -> None:
        if content:
            write_atomically(self._folder / path, content)
            self._sizes[path] = len(content)
        if self._sizes.get(path) and path not in self.kept:
            self.kept.add(path)
            self.room -= math.ceil(self._sizes[path] / _DISK_BLOCK) * _DISK_BLOCK

    def remove_stale(self, also: Iterable[str]) -> None:
        for path in (self._ours | (self._sizes.keys() & also)) - self.kept:
            (self._folder / path).unlink(missing_ok=True)
        self._ours.clear()

    def write_index(self) -> None:
        if listed := sorted(self._ours | self.kept):
            write_atomically(self._folder / INDEX, "\n".join(listed).encode())
        else:
            (self._folder / INDEX).unlink(missing_ok=True)


def _large(source: Path, wider_than: int) -> bytes | None:
    """None for a picture that has gone or is damaged: the verdict must still be written."""
    from arena_bench.collection.images import load_image

    try:
        image = load_image(source)
    except InputError:
        return None
    return (
        thumbnails.thumbnail(image, LARGE_SIDE, LARGE_BYTES)
        if max(image.size) > wider_than
        else None
    )
