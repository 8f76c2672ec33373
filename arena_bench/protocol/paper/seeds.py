"""Seeds and seeded orders. Each depends on names alone, never on a model or a list position."""

import hashlib
import json
from collections.abc import Iterable


def _draw(*names: str | int) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:8])


def seed_for(*names: str | int) -> int:
    """31 bits, which every random generator and image endpoint accepts."""
    return _draw(*names) >> 33


def seeded_order(items: Iterable[str], *names: str | int) -> list[str]:
    """A shuffle in which adding or removing an item leaves the others' order alone."""
    return sorted(items, key=lambda item: _draw(*names, item))
