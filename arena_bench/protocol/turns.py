"""Merges several lists so that a cut anywhere leaves each of them its share."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

Item = TypeVar("Item")


def in_turn(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """Every group's first item, then every group's second, and so on."""
    return [one for turn in zip_longest(*groups) for one in turn if one is not None]
