"""An artwork as a collection holds it."""

from dataclasses import dataclass
from pathlib import Path

from arena_bench.protocol.works import Work


@dataclass(frozen=True, kw_only=True)
class Artwork(Work):
    path: Path
    year: str | None = None
    # Where `path` is downloaded from while it does not exist.
    url: str | None = None
    # Whether its title and artist were split from its file's name.
    from_file_name: bool = False


@dataclass(frozen=True)
class Original:
    """An artwork's picture, known to be readable."""

    # SHA-256 that changes whenever the pixels may have.
    digest: str
    # A tiny rendition as text, which a re-encoded or rescaled copy nearly shares.
    thumbprint: str
    # The file, or its content for a worker that shares no disk with this machine.
    source: Path | bytes
