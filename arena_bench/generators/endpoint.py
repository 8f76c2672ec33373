"""`openai:MODEL`: a model behind an OpenAI-compatible images endpoint."""

import threading
from collections.abc import Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING

from PIL import Image

from arena_bench.collection.loading import load_collection
from arena_bench.errors import InputError, Problems, RunError
from arena_bench.files import digest_of
from arena_bench.generators.base import Generator, Identity, Rejected
from arena_bench.generators.revised_prompts import flaw_of_revision
from arena_bench.generators.same_image import ROUNDING_LEVELS, levels_apart
from arena_bench.model_kind import ModelKind
from arena_bench.openai_service import Service, find_service
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

if TYPE_CHECKING:
    from arena_bench.generators.images_api import ImagesApi

# A batch ends with its slowest request, so it holds several for each connection.
_BATCH_PER_CONNECTION = 4
_MOST_PROBES = 8


class EndpointGenerator(Generator):
    def __init__(self, settings: Settings, model: str, service: Service) -> None:
        self._settings = settings
        self._model = model
        self._service = service
        self._honours_seeds: bool | None = None
        self._rewrites_prompts = False
        self._ready: dict[Shot, Image.Image | Rejected] = {}
        self.batch_size = settings.batch_size or _BATCH_PER_CONNECTION * settings.concurrency
        generation = {"width": settings.width, "height": settings.height}
        version = settings.model_version
        digest = digest_of("openai", service.address, model, version, generation)
        fingerprint = digest if version else None
        self.identity = Identity(fingerprint, weights={}, generation=generation, vouched=True)

    def prepare(self, shots: Sequence[Shot]) -> None:
        """Renders one shot twice, which tries the key and shows whether seeds count."""
        if self._honours_seeds is None:
            try:
                self._probe(shots[:_MOST_PROBES])
            except RunError as error:
                raise InputError(str(error)) from None

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        wanted = [shot for shot in dict.fromkeys(shots) if shot not in self._ready]
        self._request_all(wanted)
        images = [self._ready[shot] for shot in shots]
        if self._honours_seeds is None:
            self._probe(shots)
        for shot in shots:
            self._ready.pop(shot, None)
        return images

    def runtime(self) -> dict[str, str]:
        honoured = {True: "yes", False: "no", None: "unknown"}[self._honours_seeds]
        version = self._settings.model_version
        return {"honours_seeds": honoured} | ({"model_version": version} if version else {})

    def notes(self) -> list[str]:
        notes = []
        if self._honours_seeds:
            notes.append("The endpoint honours seeds: a repeated request gave the same image.")
        elif self._honours_seeds is False:
            notes.append("The endpoint ignores seeds, so this run is not reproducible.")
        if self._rewrites_prompts:
            notes.append(
                "The endpoint rewrites prompts, so the verdict is on the model and its rewriter "
                "together. An image whose prompt lost or gained an artist's name is missing data."
            )
        if not self.identity.fingerprint:
            notes.append("No later run reuses the endpoint's images unless `model_version` is set.")
        return notes

    def close(self) -> None:
        if api := vars(self).pop("_api", None):
            api.close()

    @cached_property
    def _api(self) -> ImagesApi:
        from arena_bench.generators.images_api import ImagesApi

        try:
            return ImagesApi(self._service, self._model, self._settings)
        except InputError as error:
            raise RunError(str(error)) from None

    @cached_property
    def _artists(self) -> set[str]:
        """Not from the prompts: a resumed run may have none left that names an artist."""
        return {work.artist for work in load_collection(self._settings)}

    def _probe(self, shots: Sequence[Shot]) -> None:
        for shot in shots:
            if shot not in self._ready:
                self._ready[shot] = self._request(shot)
            first = self._ready[shot]
            if isinstance(first, Image.Image):
                if not self._api.sends_seeds:
                    self._honours_seeds = False
                elif isinstance(second := self._request(shot), Image.Image):
                    self._honours_seeds = levels_apart(first, second) <= ROUNDING_LEVELS
                return

    def _request_all(self, shots: Sequence[Shot]) -> None:
        stopped = threading.Event()

        def fetch(shot: Shot) -> None:
            try:
                if not stopped.is_set():
                    self._ready[shot] = self._request(shot)
            except Exception:
                stopped.set()
                raise

        if not shots:
            return
        # The first request ever settles the client and the fields for all the others.
        if not self._api.has_answered:
            fetch(shots[0])
            shots = shots[1:]
        # Unlike an executor's, its threads are daemons: a request that hangs cannot hold up exit.
        with ThreadPool(self._settings.concurrency) as pool:
            list(pool.imap_unordered(fetch, shots))

    def _request(self, shot: Shot) -> Image.Image | Rejected:
        picture, revised = self._api.generate(shot)
        if isinstance(picture, Rejected):
            return picture
        self._check_size(picture)
        if revised and revised != shot.prompt.strip():
            self._rewrites_prompts = True
            if flaw := flaw_of_revision(shot.prompt, revised, self._artists):
                return Rejected(flaw)
        return picture

    def _check_size(self, image: Image.Image) -> None:
        width, height = self._settings.width, self._settings.height
        if width and image.size != (width, height):
            raise RunError(
                f"{self._api.label} sent {image.width}×{image.height} px when asked for "
                f"{width}×{height}. Choose a size that it offers, or unset `width` and `height`."
            )


def open_endpoint(settings: Settings) -> EndpointGenerator:
    """Sends nothing, and needs no key until an image is missing from the store."""
    problems = Problems()
    if not (model := str(settings.model).removeprefix(ModelKind.ENDPOINT.value)):
        problems.add("`openai:` names no model. Write openai:MODEL.")
    if (settings.width is None) != (settings.height is None):
        problems.add("An endpoint takes `width` and `height` together. Set both, or neither.")
    with problems.gather():
        service = find_service()
    problems.raise_any()
    return EndpointGenerator(settings, model, service)
