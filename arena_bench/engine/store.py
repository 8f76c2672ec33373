"""Images by content. Each is one self-describing PNG, so no index can lose it."""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, PngImagePlugin

from arena_bench.errors import InputError, RunError
from arena_bench.files import cache_folder, digest_of, write_atomically
from arena_bench.generators.base import Identity
from arena_bench.protocol.works import Shot
from arena_bench.thumbnails import thumbnail

STORE_VERSION = 1
VERSION_FILE = "arena-store.json"
IMAGE_NAME = re.compile("[0-9a-f]{32}")
_CHUNK = "arena-bench"
_PNG_END = b"IEND\xaeB`\x82"
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, SyntaxError, Image.DecompressionBombError)


@dataclass(frozen=True)
class StoredImage:
    name: str
    # Of the pixels. Scores are kept under it.
    digest: str
    size: tuple[int, int]
    # The image's share of its batch, when it was rendered.
    seconds: float
    runtime: Mapping[str, str]


def image_name(fingerprint: str, shot: Shot) -> str:
    return digest_of(fingerprint, shot.prompt, shot.seed)[:32]


def pixel_digest(image: Image.Image) -> str:
    return hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest()[:32]


class Store:
    def __init__(self, folder: Path | None) -> None:
        # Absolute, since batches are saved on threads that may outlast a change of directory.
        self.folder = (folder or cache_folder() / "store").absolute()
        self.renders = self.folder / "renders"

    def check_version(self) -> None:
        try:
            version = int(json.loads((self.folder / VERSION_FILE).read_bytes())["version"])
        except _UNREADABLE:
            # A new store has no such file, and every image and score carries its own check.
            return
        if version > STORE_VERSION:
            raise InputError(
                f"The store {self.folder} has format {version}, and this arena-bench reads up to "
                f"{STORE_VERSION}. Upgrade arena-bench, or name another with --arena-store."
            )

    def open_for_writing(self) -> None:
        """Proves that it can be written, before anything is rendered that would be lost."""
        try:
            with self.writing():
                marker = json.dumps({"version": STORE_VERSION}).encode()
                write_atomically(self.folder / VERSION_FILE, marker)
        except RunError as error:
            raise InputError(str(error)) from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(
                f"The store {self.folder} cannot be written: {error.strerror or error}. What it "
                "holds is kept. Free space (`arena-bench store prune`), make it writable, or name "
                "another with --arena-store; then run the same command again."
            ) from None

    def path(self, name: str) -> Path:
        if not IMAGE_NAME.fullmatch(name):
            name = "0" * 32  # Names also come from report files, and must stay inside the store.
        return self.renders / name[:2] / f"{name}.png"

    def find(self, name: str) -> StoredImage | None:
        """Reads only the file's two ends. None if it is absent or cut short."""
        try:
            with self.path(name).open("rb") as file:
                file.seek(-len(_PNG_END), os.SEEK_END)
                if file.read() != _PNG_END:
                    return None
                file.seek(0)
                with PngImagePlugin.PngImageFile(file) as image:
                    facts, size = json.loads(image.info[_CHUNK]), image.size
            if facts["name"] != name:
                return None
            runtime = dict(facts["runtime"])
            return StoredImage(name, facts["digest"], size, facts["seconds"], runtime)
        except _UNREADABLE:
            return None

    def image_of(self, model: Identity, shot: Shot) -> StoredImage | None:
        """What the store holds of this model for this shot."""
        if not model.fingerprint:
            return None
        found = self.find(image_name(model.fingerprint, shot))
        if found or not model.former:
            return found
        found = self.find(image_name(model.former.fingerprint, shot))
        return found if found and found.runtime.get("dtype") == model.former.dtype else None

    def touch(self, name: str) -> None:
        """Pruning goes by last use. A store that cannot be written can still be read."""
        with suppress(OSError):
            os.utime(self.path(name))

    def read(self, stored: StoredImage) -> Image.Image | None:
        """None unless the file holds exactly the pixels that were rendered."""
        try:
            with Image.open(self.path(stored.name), formats=["PNG"]) as file:
                image = file.convert("RGB")
        except _UNREADABLE:
            return None
        return image if pixel_digest(image) == stored.digest else None

    def save(
        self, name: str | None, image: Image.Image, seconds: float, runtime: Mapping[str, str]
    ) -> StoredImage:
        """An image without a name is kept under its pixels, where no later run looks for it."""
        digest = pixel_digest(image)
        stored = StoredImage(name or digest, digest, image.size, seconds, runtime)
        facts = PngImagePlugin.PngInfo()
        facts.add_text(_CHUNK, json.dumps(vars(stored)))
        encoded = io.BytesIO()
        image.save(encoded, "PNG", pnginfo=facts, compress_level=1, icc_profile=None)
        with self.writing():
            write_atomically(self.path(stored.name).with_suffix(".webp"), thumbnail(image))
            write_atomically(self.path(stored.name), encoded.getvalue())
        return stored

    def thumbnail(self, name: str) -> bytes | None:
        with suppress(OSError):
            content = self.path(name).with_suffix(".webp").read_bytes()
            # WebP states its own length, which a file that was cut short does not have.
            if int.from_bytes(content[4:8], "little") + 8 == len(content):
                return content
        stored = self.find(name)
        image = self.read(stored) if stored else None
        return thumbnail(image) if image else None
