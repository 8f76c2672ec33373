"""`images:DIR`: images that were rendered elsewhere from the output of `arena-bench plan`."""

import re
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from arena_bench.collection.images import load_image
from arena_bench.errors import InputError
from arena_bench.files import digest_of
from arena_bench.generators.base import Generator, Identity, Rejected
from arena_bench.model_kind import ModelKind
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_DEFAULT_BATCH_SIZE = 16
_MOST_NAMED = 5


def file_name(shot: Shot) -> str:
    """The prompt's first words for people; the hash tells shots apart."""
    words = re.sub(r"[^a-z0-9]+", "-", shot.prompt.lower())[:40].strip("-") or "image"
    return f"{words}-{digest_of(shot.prompt, shot.seed)[:16]}.png"


class FolderGenerator(Generator):
    def __init__(self, folder: Path, batch_size: int) -> None:
        self._folder = folder
        self._checked: dict[Shot, Path] = {}
        self.batch_size = batch_size
        # The files can be replaced at any time, so they are read in every run.
        self.identity = Identity(fingerprint=None, weights={}, generation={})

    def prepare(self, shots: Sequence[Shot]) -> None:
        wanted = dict.fromkeys(shots)
        unchecked = [shot for shot in wanted if shot not in self._checked]
        if not unchecked:
            return
        paths_by_stem = self._list()
        missing, unusable = [], []
        for shot in unchecked:
            name = file_name(shot)
            if paths := paths_by_stem.get(Path(name).stem):
                try:
                    self._checked[shot] = _readable(paths)
                except InputError as error:
                    unusable.append(str(error))
            else:
                missing.append(f"{name} (seed {shot.seed}: {shot.prompt})")
        if missing or unusable:
            raise InputError(self._shortfall(len(wanted), missing, unusable))

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        return [self._read(shot) for shot in shots]

    def notes(self) -> list[str]:
        return ["The images were rendered elsewhere: their model and seeds are taken on trust."]

    def _read(self, shot: Shot) -> Image.Image | Rejected:
        try:
            self.prepare([shot])
            return load_image(self._checked[shot])
        except InputError as error:
            return Rejected(str(error))

    def _list(self) -> dict[str, list[Path]]:
        try:
            paths = sorted(self._folder.iterdir())
        except FileNotFoundError:
            paths = []
        except OSError as error:
            raise InputError(f"{self._folder} cannot be listed: {error.strerror}.") from None
        paths_by_stem: dict[str, list[Path]] = {}
        for path in paths:
            if path.suffix.lower() in SUFFIXES:
                paths_by_stem.setdefault(path.stem, []).append(path)
        return paths_by_stem

    def _shortfall(self, needed: int, missing: list[str], unusable: list[str]) -> str:
        lines = [] if self._folder.exists() else [f"The folder {self._folder} does not exist."]
        for fault, found in (("missing from", missing), ("unusable in", unusable)):
            if found:
                lines.append(f"{len(found)} of {needed} images are {fault} {self._folder}:")
                lines += [f"  {line}" for line in found[:_MOST_NAMED]]
            if len(found) > _MOST_NAMED:
                lines.append(f"  and {len(found) - _MOST_NAMED} more")
        lines.append("`arena-bench plan`, given this run's options, lists what to render.")
        return "\n".join(lines)


def open_folder(settings: Settings) -> FolderGenerator:
    """The folder need not exist yet, so that `arena-bench plan` can name what goes in it."""
    name = str(settings.model).removeprefix(ModelKind.FOLDER.value)
    folder = Path(name).expanduser().absolute()
    if not name or folder.is_file():
        raise InputError(f"{settings.model!r} names no folder. Write images:DIR.")
    return FolderGenerator(folder, settings.batch_size or _DEFAULT_BATCH_SIZE)


def _readable(paths: list[Path]) -> Path:
    if len(paths) > 1:
        names = " and ".join(path.name for path in paths)
        raise InputError(f"{names} both claim to be one image. Keep one of them.")
    load_image(paths[0])
    return paths[0]
