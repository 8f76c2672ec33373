"""The interface between the engine and a model under test."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image

from arena_bench.protocol.works import Shot


@dataclass(frozen=True)
class Rejected:
    """Stands in for an image that is NaN, filtered or refused: an error of its case alone."""

    reason: str


@dataclass(frozen=True)
class FormerKey:
    """An image under this fingerprint is the model's only if it was rendered in this dtype."""

    fingerprint: str
    dtype: str


@dataclass(frozen=True)
class Identity:
    """What is known of a model without loading it or importing torch."""

    # Covers the weights and `generation`. None: its images are never reused in a later run.
    fingerprint: str | None
    # SHA-256 by part or file name, with no machine paths.
    weights: Mapping[str, str]
    # The generation settings in force, under their names in `Settings`. None: the model's own.
    generation: Mapping[str, str | int | float | None]
    # The fingerprint is the user's word, not a hash of weights, so stored images may be stale.
    vouched: bool = False
    # Where 0.1.0 kept this model's images, whatever their precision.
    former: FormerKey | None = None


class Generator(ABC):
    """Opening one is cheap. Nothing heavy happens until images are missing from the store."""

    identity: Identity
    # How many shots `render` should be given next. It may change from call to call.
    batch_size: int = 1

    def spare_tokens(self, prompts: Sequence[str]) -> list[int] | None:
        """Tokens left after each prompt, negative where it would be cut. None: no known limit."""
        return None

    def prepare(self, shots: Sequence[Shot]) -> None:  # noqa: B027
        """Get ready to render `shots`, in about that order. Raises InputError.

        Called before the first render, and again whenever more work is planned.
        """

    @abstractmethod
    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        """One RGB image a shot. Raises RunError when no further image can be had."""

    def runtime(self) -> dict[str, str]:
        """How the last images were made (device, dtype, compiled...), for the provenance."""
        return {}

    def notes(self) -> list[str]:
        """What a reader of the report must know, such as an endpoint that ignores seeds."""
        return []

    def close(self) -> None:  # noqa: B027
        """Free the model, and undo whatever was done to a borrowed one."""
