"""Turns a library's exception into a sentence for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena_bench.errors import InputError


@contextmanager
def refusing(what: str, remedy: str) -> Iterator[None]:
    """The libraries report a bad file with whichever exception their code happens to hit."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what} ({summary_of(error)}). {remedy}") from error


def summary_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
