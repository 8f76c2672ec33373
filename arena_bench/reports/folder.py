"""The names of the files in a report's folder, and where its pictures come from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arena_bench.files import digest_of
from arena_bench.reports.report import ArtworkRecord

REPORT_FILE = "report.json"
JUNIT_FILE = "junit.xml"
PAGE_FILE = "report.html"
SUMMARY_FILE = "summary.md"
PREVIOUS_FILE = "previous-report.json"
IMAGES_FOLDER = "images"
_DIGEST = re.compile("[0-9a-f]{1,64}")


def _nothing(name: str) -> None:
    return None


@dataclass(frozen=True)
class Pictures:
    """Each gives None for a picture that it does not have."""

    # A small WebP, by image name.
    thumbnail: Callable[[str], bytes | None] = _nothing
    # The image at its own size, by image name.
    full: Callable[[str], Path | None] = _nothing
    # The artwork's file, by artwork id.
    original: Callable[[str], Path | None] = _nothing


def picture_path(name: str) -> str:
    """A generated image's thumbnail, relative to the report's folder."""
    return f"{IMAGES_FOLDER}/{_stem(name)}.webp"


def large_path(name: str) -> str:
    return f"{IMAGES_FOLDER}/large-{_stem(name)}.webp"


def original_path(work: ArtworkRecord) -> str:
    return f"{IMAGES_FOLDER}/original-{_stem(work.sha256)}.webp"


def _stem(name: str) -> str:
    """Names come from a report file, so only a digest is trusted to be a file name."""
    return name if _DIGEST.fullmatch(name) else digest_of(name)
