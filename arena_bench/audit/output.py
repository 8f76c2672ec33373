"""The report folder. From a run's first moment, it says nothing that the run has not shown."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from arena_bench.audit.audit import Audit
from arena_bench.errors import InputError, RunError
from arena_bench.files import file_digest, write_atomically
from arena_bench.reports.artists import with_artists
from arena_bench.reports.folder import (
    JUNIT_FILE,
    PAGE_FILE,
    PREVIOUS_FILE,
    REPORT_FILE,
    SUMMARY_FILE,
    Pictures,
    picture_path,
)
from arena_bench.reports.junit import junit_xml
from arena_bench.reports.outcome import error_report
from arena_bench.reports.reading import read_report, report_file, report_json
from arena_bench.reports.report import Report
from arena_bench.settings import Settings

_UNFINISHED = (
    "The run has not finished: it is still going, or it was stopped. Run it again to resume."
)
# A report that measured nothing is far smaller, so larger ones need not be read to tell.
_LARGEST_EMPTY_REPORT_BYTES = 2**17
_LOCK_FILE = ".arena-lock"


class Output:
    """Use it in a `with`: the folder is this run's alone from `lock` or `claim` to its end."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._kept_baseline: str | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def lock(self) -> None:
        """The system drops the lock with its process, so a crash leaves the folder free."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / _LOCK_FILE, blocking=False, thread_local=False)
            self._held.enter_context(lock)
        except Timeout:
            raise InputError(
                f"Another run is writing its report to {self.folder}, and one verdict would "
                "replace the other. Wait for it to end, or name another folder with --arena-out."
            ) from None
        except OSError as error:
            raise InputError(self._unwritable(error)) from None

    def release(self) -> None:
        self._held.close()

    def claim(self, settings: Settings) -> Settings:
        """Sets the earlier report aside and marks this run unfinished.

        Returns the settings, with the baseline's new place if it was in the way.
        """
        self.lock()
        settings = self.with_lasting_baseline(settings)
        current = self.folder / REPORT_FILE
        try:
            with self._writing():
                if settings.baseline and self._would_overwrite(report_file(settings.baseline)):
                    self._kept_baseline = self._keep_baseline(report_file(settings.baseline))
                    kept = settings.out / self._kept_baseline
                    settings = dataclasses.replace(settings, baseline=kept)
                for name in (JUNIT_FILE, PAGE_FILE, SUMMARY_FILE):
                    (self.folder / name).unlink(missing_ok=True)
                # They explain the report that is being replaced.
                for page in self.folder.glob("explain-*.html"):
                    page.unlink()
                if current.is_file() and _has_results(current):
                    current.replace(self.folder / PREVIOUS_FILE)
                self._write_verdict(error_report(_UNFINISHED))
        except RunError as error:
            raise InputError(str(error)) from None
        return settings

    def with_lasting_baseline(self, settings: Settings) -> Settings:
        """Repeating a command that failed or died must not make that failure the baseline.

        It writes nothing, so the cases can be listed before the folder is claimed.
        """
        if settings.baseline and self._would_overwrite(report_file(settings.baseline)):
            with suppress(InputError):
                last = read_report(self.folder / REPORT_FILE)
                if last.kept_baseline and (last.verdict != "pass" or last.early_stopped):
                    self._kept_baseline = Path(last.kept_baseline).name
                    kept = settings.out / self._kept_baseline
                    return dataclasses.replace(settings, baseline=kept)
        return settings

    def write(self, report: Report, audit: Audit | None = None) -> Report:
        """`report.json` comes last, so a run that dies before then still reads as unfinished."""
        from arena_bench.reports.markdown import summary_markdown

        with self._writing():
            if audit:
                _write_views(report, self.folder, audit)
            else:
                write_atomically(self.folder / SUMMARY_FILE, summary_markdown(report).encode())
            return self._write_verdict(report)

    def _write_verdict(self, report: Report) -> Report:
        report = dataclasses.replace(with_artists(report), kept_baseline=self._kept_baseline)
        write_atomically(self.folder / JUNIT_FILE, junit_xml(report, self.folder))
        write_atomically(self.folder / REPORT_FILE, report_json(report))
        return report

    def _would_overwrite(self, path: Path) -> bool:
        ours = ((self.folder / name).resolve() for name in (REPORT_FILE, PREVIOUS_FILE))
        return path.is_file() and path.resolve() in ours

    def _keep_baseline(self, given: Path) -> str:
        kept = f"baseline-{file_digest(given)[:12]}.json"
        write_atomically(self.folder / kept, given.read_bytes())
        return kept

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(self._unwritable(error)) from None

    def _unwritable(self, error: OSError) -> str:
        return (
            f"The report cannot be written to {self.folder}: {error.strerror or error}. "
            "Free space, or name another folder with --arena-out. Stored images are kept."
        )


def _has_results(path: Path) -> bool:
    try:
        large = path.stat().st_size > _LARGEST_EMPTY_REPORT_BYTES
        return large or read_report(path).provenance is not None
    except InputError:
        return True  # Not ours to throw away.


def _write_views(report: Report, folder: Path, audit: Audit) -> None:
    from arena_bench.reports.views import write_views

    store, baseline = audit.store, audit.baseline
    paths = {work.id: work.path for work in audit.artworks}

    def thumbnail(name: str) -> bytes | None:
        if (stored := store.thumbnail(name)) or not baseline:
            return stored
        beside_baseline = baseline.path.parent / picture_path(name)
        return beside_baseline.read_bytes() if beside_baseline.is_file() else None

    def full(name: str) -> Path | None:
        return store.path(name) if store.path(name).is_file() else None

    write_views(report, folder, Pictures(thumbnail=thumbnail, full=full, original=paths.get))
