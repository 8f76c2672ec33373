"""What kind of model the `model` setting names."""

from enum import Enum


class ModelKind(Enum):
    """Each value is the prefix that marks the kind."""

    FUNCTION = "py:"
    FOLDER = "images:"
    ENDPOINT = "openai:"
    DIFFUSERS = ""

    @classmethod
    def of(cls, spec: str | None) -> ModelKind:
        return next(kind for kind in cls if (spec or "").startswith(kind.value))
