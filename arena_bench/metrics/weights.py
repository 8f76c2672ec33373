"""Finding a metric's weights: a file that the user names, else the publisher's own."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from arena_bench.errors import InputError
from arena_bench.files import cache_folder, file_digest

ALEXNET_SHA256 = "7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02"


@dataclass(frozen=True, kw_only=True)
class Published(ABC):
    """A file that its publisher released, pinned by its hash."""

    file_name: str
    sha256: str
    # In bytes, for announcing the download.
    size: int

    @property
    @abstractmethod
    def origin(self) -> str:
        """Where a person finds the file."""

    @abstractmethod
    def copies(self) -> list[Path]:
        """Where an earlier download may lie. Uses no network."""

    @abstractmethod
    def download(self) -> Path:
        """Leaves no file behind unless it has the pinned hash."""

    def cached(self) -> Path | None:
        present = (path for path in self.copies() if path.is_file())
        return next((path for path in present if file_digest(path) == self.sha256), None)

    def given_file(self, metric: str, given: Path) -> Path:
        """The file that a user's path names, once it is known to open."""
        try:
            path = given / self.file_name if given.is_dir() else given
            path.open("rb").close()
        except OSError as error:
            raise InputError(
                f"The weights for {metric} cannot be read from {error.filename}: {error.strerror}. "
                f"Point {_option(metric)} at a copy of {self.origin}."
            ) from None
        return path.absolute()

    def find(self, metric: str, given: Path | None, otherwise: str = "") -> tuple[Path, str]:
        """The file and its SHA-256, downloaded if need be. `otherwise` says how to do without."""
        if given:
            path = self.given_file(metric, given)
            return path, file_digest(path)
        try:
            return self.cached() or self.download(), self.sha256
        except Exception as error:  # The two clients' errors, and their transports', share no base.
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            otherwise = otherwise or f"leave {metric} out of the metrics"
            raise InputError(
                f"The weights for {metric} could not be downloaded ({cause}). Get "
                f"{self.origin} and name the file with {_option(metric)}, or {otherwise}."
            ) from None


@dataclass(frozen=True, kw_only=True)
class HubFile(Published):
    repo: str
    revision: str

    @property
    def origin(self) -> str:
        return f"{self.file_name} of {self.repo} on Hugging Face"

    def copies(self) -> list[Path]:
        from huggingface_hub import try_to_load_from_cache

        revisions = (self.revision, "main")
        found = (try_to_load_from_cache(self.repo, self.file_name, revision=r) for r in revisions)
        return [Path(path) for path in found if isinstance(path, str)]

    def download(self) -> Path:
        from huggingface_hub import hf_hub_download

        # A copy that is there by now is a damaged one, which the client would hand back.
        damaged = bool(self.copies())
        path = Path(
            hf_hub_download(
                self.repo, self.file_name, revision=self.revision, force_download=damaged
            )
        )
        if (digest := file_digest(path)) != self.sha256:
            path.resolve().unlink()
            path.unlink(missing_ok=True)
            raise ValueError(f"the download has SHA-256 {digest}, not {self.sha256}")
        return path


@dataclass(frozen=True, kw_only=True)
class TorchvisionFile(Published):
    folder_url: str = "https://download.pytorch.org/models"

    @property
    def origin(self) -> str:
        return f"{self.folder_url}/{self.file_name}"

    def copies(self) -> list[Path]:
        # Torchvision's own place, found without importing torch.
        caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
        torch_home = Path(os.environ.get("TORCH_HOME", f"{caches}/torch")).expanduser()
        folders = (cache_folder() / "weights", torch_home / "hub" / "checkpoints")
        return [folder / self.file_name for folder in folders]

    def download(self) -> Path:
        import pooch

        target = self.copies()[0]
        pooch.retrieve(self.origin, f"sha256:{self.sha256}", target.name, target.parent)
        return target


def _option(metric: str) -> str:
    return f"--arena-{metric}-weights (the setting `{metric}_weights`)"
