"""Where a model's files are: a folder on this machine, or a repository on the hub."""

import glob
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from arena_bench.errors import InputError, did_you_mean
from arena_bench.files import bundled
from arena_bench.settings import CANARIES

PAPER_MODELS = {
    "sana": "Efficient-Large-Model/SANA1.5_1.6B_1024px_diffusers",
    "sdxl": "stabilityai/stable-diffusion-xl-base-1.0",
    "sd15": "stable-diffusion-v1-5/stable-diffusion-v1-5",
}
PICKLE_SUFFIXES = (".bin", ".ckpt", ".pkl", ".pt", ".pth")

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_HUB_TIMEOUT_SECONDS = 15


class HubUnavailableError(InputError):
    """The settings may be right, but the hub does not give the model."""


class Source:
    """A folder. `files` has the size of each file in it or one level down, by relative name."""

    def __init__(self, folder: Path, label: str | None = None, from_hub: bool = False) -> None:
        self.folder = folder
        self.label = label or str(folder)
        self.from_hub = from_hub
        self.notes: list[str] = []

    @cached_property
    def files(self) -> dict[str, int | None]:
        paths = sorted((*self.folder.glob("*"), *self.folder.glob("*/*")))
        return {
            path.relative_to(self.folder).as_posix(): path.stat().st_size
            for path in paths
            if path.is_file()
        }

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def names_in(self, subfolder: str) -> list[str]:
        places = (name.rpartition("/") for name in self.files)
        return [name for parent, _, name in places if parent == subfolder and name[0] != "."]

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def fetch(self, names: Collection[str]) -> None:
        """Makes sure that the files are in `folder`."""


class HubSource(Source):
    """A repository that the hub has listed. Its folder is the commit's place in the hub cache."""

    def __init__(self, repository: str, revision: str | None) -> None:
        from huggingface_hub import constants, model_info
        from huggingface_hub.file_download import repo_folder_name

        info = model_info(
            repository, revision=revision, files_metadata=True, timeout=_HUB_TIMEOUT_SECONDS
        )
        cache = Path(
            constants.HF_HUB_CACHE, repo_folder_name(repo_id=repository, repo_type="model")
        )
        super().__init__(cache / "snapshots" / str(info.sha), repository, from_hub=True)
        self.files = {file.rfilename: file.size for file in info.siblings or ()}
        self._revision = revision

    def has(self, name: str) -> bool:
        return name in self.files

    def read(self, name: str) -> bytes:
        from huggingface_hub import hf_hub_download

        # By commit, so that a mere look does not point the cached branch at absent weights.
        with self._downloading():
            return Path(hf_hub_download(self.label, name, revision=self.folder.name)).read_bytes()

    def fetch(self, names: Collection[str]) -> None:
        from huggingface_hub import snapshot_download

        cached = _cached_snapshot(self.label, self._revision)
        if cached and cached.name == self.folder.name and all((cached / n).exists() for n in names):
            return
        patterns = [glob.escape(name) for name in names]
        with self._downloading():
            folder = snapshot_download(self.label, revision=self._revision, allow_patterns=patterns)
        self.folder = Path(folder)

    @contextmanager
    def _downloading(self) -> Iterator[None]:
        try:
            yield
        except _hub_errors() as error:
            raise HubUnavailableError(_unavailable(self.label, error)) from error


def locate(spec: str, revision: str | None) -> Source | Path:
    """The folder, repository or single file that `spec` names."""
    path = Path(spec).expanduser()
    try:
        exists = path.exists()
    except OSError as error:
        raise InputError(f"The model cannot be read: {error}.") from None
    if spec in (*PAPER_MODELS, *CANARIES) and (path / "model_index.json").exists():
        raise InputError(
            f"{spec!r} names both a built-in model and a folder here. Write ./{spec} for the "
            "folder, or run from another directory for the built-in model."
        )
    if spec in CANARIES:
        return Source(canary_folder() / spec, spec)
    if spec in PAPER_MODELS:
        return _open_repository(PAPER_MODELS[spec], revision)
    if exists:
        return Source(path) if path.is_dir() else path
    neighbours = [str(Path(spec).parent / other.name) for other in path.parent.glob("*")]
    hint = did_you_mean(spec, [*PAPER_MODELS, *CANARIES, *neighbours])
    if not _HUB_ID.fullmatch(spec) or path.suffix in (".safetensors", *PICKLE_SUFFIXES):
        raise InputError(
            f"The model {spec!r} is not a file or folder, a hub id (owner/name), or one of "
            f"{', '.join([*PAPER_MODELS, *CANARIES])}.{hint}"
        )
    try:
        return _open_repository(spec, revision)
    except InputError as error:
        raise InputError(f"There is no file or folder {spec!r}.{hint} {error}") from error


def canary_folder() -> Path:
    return (bundled("fixtures") / "canary").resolve()


def is_on_hub(spec: str) -> bool:
    return spec in PAPER_MODELS or not (spec in CANARIES or Path(spec).expanduser().exists())


def _open_repository(repository: str, revision: str | None) -> Source:
    from huggingface_hub.errors import RevisionNotFoundError

    try:
        return HubSource(repository, revision)
    except RevisionNotFoundError:
        raise InputError(
            f"The hub model {repository} has no revision {revision!r}. "
            "Set `revision` to one of its branches, tags or commits."
        ) from None
    except _hub_errors() as error:
        cached = _cached_snapshot(repository, revision)
        if cached is None:
            raise HubUnavailableError(_unavailable(repository, error)) from error
    source = Source(cached, f"the cached copy of {repository} (the hub is out of reach)", True)
    source.notes.append(
        f"The hub was out of reach, so {repository} is the cached commit {cached.name}."
    )
    return source


def _cached_snapshot(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                repository, revision=revision, local_files_only=True, allow_patterns=[]
            )
        )
    except _hub_errors():
        return None


def _hub_errors() -> tuple[type[Exception], ...]:
    from huggingface_hub.errors import HFValidationError, HTTPError  # type: ignore[attr-defined]

    return OSError, HTTPError, HFValidationError


def _unavailable(repository: str, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return (
            f"The hub model {repository} is gated. Accept its licence at "
            f"https://huggingface.co/{repository}, then run `hf auth login` or set HF_TOKEN, "
            "with a token of the same account."
        )
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return (
        f"The hub model {repository} cannot be had ({reason}). If it is private, run `hf auth "
        "login`; if it is gated, also accept its licence on its page. With no network, run "
        "`arena-bench fetch` on a connected machine and copy its hub cache here, or give the path "
        "of a local copy as the model."
    )
