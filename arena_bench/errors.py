"""The errors that users see as a message and never as a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MOST_PROBLEMS_SHOWN = 25


class InputError(Exception):
    """Bad usage or input (exit 4). Each problem names its cause and its remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"- {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if hidden := len(self.problems) - len(lines):
            lines.append(f"- and {hidden} more")
        return "\n".join([f"{len(self.problems)} problems:", *lines])


class RunError(Exception):
    """A fault that stops a run from getting more images or scores (exit 1)."""


class Problems:
    """Gathers input errors, so that one attempt shows the user all of them."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, *problems: str) -> None:
        self.found.extend(problems)

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(*error.problems)

    def error(self) -> InputError:
        return InputError(*dict.fromkeys(self.found))

    def raise_any(self) -> None:
        if self.found:
            raise self.error()


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known word is near."""
    spellings = {one.casefold(): one for one in known}
    nearest = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def some(names: Iterable[str], most: int = 5) -> str:
    """As in "a, b, c and 12 more"."""
    listed = sorted(names)
    more = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {more} more" if more > 0 else "")
