"""The pictures that a user's test looked at, for the report if it then fails."""

from collections.abc import Iterable

from arena_bench.protocol.exhibits import MOST_EXHIBITS
from arena_bench.protocol.records import Exhibit


class OwnPictures:
    """A test may assert after each question or after all, so it keeps the likeliest of both."""

    def __init__(self) -> None:
        self._with_a_style: list[Exhibit] = []
        self._plain: list[Exhibit] = []

    def add(self, with_a_style: Iterable[Exhibit], plain: Iterable[Exhibit]) -> None:
        self._with_a_style = [*with_a_style, *self._with_a_style][:MOST_EXHIBITS]
        self._plain = [*plain, *self._plain][:MOST_EXHIBITS]

    def chosen(self) -> tuple[Exhibit, ...]:
        """Those in a style first, and of each kind the latest."""
        return tuple(dict.fromkeys([*self._with_a_style, *self._plain]))[:MOST_EXHIBITS]

    def clear(self) -> None:
        self._with_a_style, self._plain = [], []
