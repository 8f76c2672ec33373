"""How the protocol asks for scores, without knowing where they come from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from arena_bench.protocol.works import Shot, View

# The judge's references stand without a few of their images, but not without more.
TOLERATED_MISSING_SHARE = 0.25


class NeededScores(NamedTuple):
    """One picture, measured by one metric and scored against some originals."""

    shot: Shot | View
    metric: str
    against: tuple[str, ...]


@dataclass(frozen=True)
class Observation:
    # The image's name in the store.
    image: str
    # Equal for images with the same pixels.
    digest: str
    size: tuple[int, int]
    scores: Mapping[str, float]
    vector: NDArray[np.floating]


@dataclass(frozen=True)
class Missing:
    """An image that was invalid or refused."""

    shot: Shot | View
    reason: str


class MissingDataError(Exception):
    """A result cannot be had, because images that it rests on are missing."""

    def __init__(self, missing: Missing) -> None:
        shot = missing.shot
        if isinstance(shot, View):
            super().__init__(f"The original of {shot.work} cannot be measured: {missing.reason}")
        else:
            asked = f'"{shot.prompt}" (seed {shot.seed})'
            super().__init__(f"No valid image for {asked}: {missing.reason}")


class ImageCapError(Exception):
    """The run has rendered all the images that it may, and these are not among them."""


class Observer(Protocol):
    def observe(self, needs: Sequence[NeededScores]) -> list[Observation | Missing]:
        """One answer for each need, in order."""


def shots_of(needs: Iterable[NeededScores]) -> list[Shot]:
    """The images that the model must render for these, each once."""
    return [shot for shot in dict.fromkeys(need.shot for need in needs) if isinstance(shot, Shot)]


def all_present(answers: Sequence[Observation | Missing]) -> list[Observation]:
    for answer in answers:
        if isinstance(answer, Missing):
            raise MissingDataError(answer)
    return [answer for answer in answers if isinstance(answer, Observation)]
