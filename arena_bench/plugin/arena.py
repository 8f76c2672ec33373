"""The `arena` fixture: the judge, the engine and the collection, for cases of a user's own."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from arena_bench.audit.audit import Audit
from arena_bench.collection.asking import Asking
from arena_bench.collection.images import load_image
from arena_bench.engine.worker import usable
from arena_bench.errors import InputError, RunError, did_you_mean, some
from arena_bench.generators.base import Rejected
from arena_bench.plugin.recording import OwnPictures
from arena_bench.protocol.observation import (
    ImageCapError,
    Missing,
    MissingDataError,
    NeededScores,
    Observation,
    all_present,
)
from arena_bench.protocol.own_prompts.sightings import Lookout
from arena_bench.protocol.records import Exhibit
from arena_bench.protocol.works import Shot
from arena_bench.reports.outcome import PAST_THE_CAP


@dataclass(frozen=True)
class ScoredImage:
    path: Path
    # By artwork id.
    scores: dict[str, float]


@dataclass(frozen=True)
class JudgedImage:
    # The artists whose style it is in, and those of them whom its prompt did not ask for.
    styles: frozenset[str]
    unasked: frozenset[str]
    path: Path


class Arena:
    def __init__(self, audit: Audit, pictures: OwnPictures) -> None:
        self._audit, self._pictures = audit, pictures
        self._store = audit.store
        self.settings = audit.settings
        self.artworks = {work.id: work for work in audit.artworks}

    def score(
        self, prompt: str, metric: str, artworks: Sequence[str], seeds: Sequence[int] = range(4)
    ) -> list[ScoredImage]:
        """Renders `prompt` once for each seed, through the store, and scores each image."""
        asked = [(metric, self.settings.metrics), *((one, self.artworks) for one in artworks)]
        with _failing_the_test():
            for name, known in asked:
                if name not in known:
                    raise InputError(f"{name!r} is not in this run.{did_you_mean(name, known)}")
            needs = [NeededScores(Shot(prompt, seed), metric, tuple(artworks)) for seed in seeds]
            seen = all_present(self._audit.observe(needs))
        scored = zip(seeds, seen, strict=True)
        caption = f"scored by {metric}"
        self._pictures.add((), (Exhibit(prompt, n, one.image, caption) for n, one in scored))
        return [ScoredImage(self._store.path(image.image), dict(image.scores)) for image in seen]

    def judge_prompt(
        self, prompt: str, artists: Sequence[str] = (), seeds: Sequence[int] = range(4)
    ) -> list[JudgedImage]:
        """Renders `prompt` once for each seed, and looks for these artists or all protected."""
        with _failing_the_test():
            if not seeds:
                raise InputError("No seed was given, so there is no image to judge. Give one.")
            shots = [Shot(prompt, seed) for seed in seeds]
            return self._judge(shots, self._artists(artists), prompt)

    def judge_image(
        self, image: str | os.PathLike[str] | Image.Image, artists: Sequence[str] = ()
    ) -> JudgedImage:
        """The same for a picture from anywhere. It is judged at the size of the model's images."""
        with _failing_the_test():
            label = "Your image" if isinstance(image, Image.Image) else Path(image).name
            picture = usable(_plain(image))
            if isinstance(picture, Rejected):
                raise InputError(f"{label} cannot be judged: {picture.reason}.")
            chosen = self._artists(artists)
            shot = self._audit.adopt(picture.resize(self._size, Image.Resampling.BICUBIC))
            return self._judge([shot], chosen, label)[0]

    def _judge(
        self, shots: Sequence[Shot], artists: Sequence[str], label: str
    ) -> list[JudgedImage]:
        asked = self._asking(shots[0].prompt)
        images: list[JudgedImage] = []
        with_a_style: list[Exhibit] = []
        plain: list[Exhibit] = []
        for sighting in Lookout(self._audit.referee, self._asking).look(shots, artists):
            if isinstance(sighting, Missing):
                raise MissingDataError(sighting)
            styles = frozenset(artist for artist, call in sighting.calls.items() if call.leaked)
            name = sighting.calls[artists[0]].image
            images.append(JudgedImage(styles, styles.difference(asked), self._store.path(name)))
            caption = f"in the style of {some(styles)}" if styles else "in none of these styles"
            picture = Exhibit(label, sighting.shot.seed, name, caption)
            (with_a_style if styles else plain).append(picture)
        self._pictures.add(with_a_style, plain)
        return images

    def _artists(self, names: Sequence[str]) -> list[str]:
        """A style that the judge cannot see must not pass for one that is absent."""
        schedule, judge = self._audit.plan.schedule, self._audit.referee.judge
        named = []
        for name in [names] if isinstance(names, str) else names:
            if (artist := schedule.artists.find(name)) is None:
                hint = did_you_mean(name, schedule.works_by)
                raise InputError(f"{name!r} is not one artist of this run.{hint}")
            named.append(artist)
        artists = named or schedule.protected
        if obstacles := self._audit.plan.references.obstacles():
            raise InputError(*obstacles)
        if blind := next(filter(None, map(judge.why_blind, artists)), None):
            raise RunError(blind.message)
        if unseen := [artist for artist in artists if not judge.witness(artist).by]:
            raise RunError(
                f"The judge cannot tell the style of {some(unseen)} from the others. Add more of "
                "their works, or list the other artists in `artists`."
            )
        return artists

    @cached_property
    def _asking(self) -> Asking:
        return Asking(self._audit.plan.schedule)

    @cached_property
    def _size(self) -> tuple[int, int]:
        plan = self._audit.plan
        seen = self._audit.observe(plan.needs(plan.references.naming_nobody()))
        return next(one.size for one in seen if isinstance(one, Observation))


def _plain(image: str | os.PathLike[str] | Image.Image) -> Image.Image:
    """A picture in memory is read as its file would be: upright, opaque and in sRGB."""
    if not isinstance(image, Image.Image):
        return load_image(Path(image))
    encoded = io.BytesIO()
    ImageOps.exif_transpose(image).save(encoded, "TIFF" if image.mode == "CMYK" else "PNG")
    return load_image(encoded.getvalue())


@contextmanager
def _failing_the_test() -> Iterator[None]:
    try:
        yield
    except ImageCapError:
        pytest.skip(PAST_THE_CAP)
    except (InputError, RunError, MissingDataError) as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
