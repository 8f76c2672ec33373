"""Splits a list into groups, and merges groups so that they take turns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import zip_longest


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> defaultdict[Key, list[Item]]:
    """In the order in which the keys first come."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def in_turn[Item](groups: Iterable[Iterable[Item]]) -> list[Item]:
    """Every group's first item, then every second, so that a cut leaves each group its share."""
    return [one for turn in zip_longest(*groups) for one in turn if one is not None]
