"""How our tests are told from others, and which cases each of them holds."""

from typing import TYPE_CHECKING

import pytest

from arena_bench.protocol.cases import KINDS

if TYPE_CHECKING:
    from arena_bench.protocol.case import Case

# The fixtures that give a test one run for each case of a kind.
CASE_FIXTURES = {f"arena_{kind}": kind for kind in KINDS}
# Every fixture of ours rests on this one. Its name is one that no other project will have.
RUN_FIXTURE = "_arena_bench_run"
# pytest makes a skipped test of an empty parameter list. This stands in, and is then removed.
NO_CASE = object()


def is_ours(item: pytest.Item) -> bool:
    return RUN_FIXTURE in getattr(item, "fixturenames", ())


def cases_of(item: pytest.Item) -> "list[Case]":
    from arena_bench.protocol.case import Case  # It imports numpy, which other projects are spared.

    return [value for value in _parameters(item) if isinstance(value, Case)]


def stands_in(item: object) -> bool:
    return any(value is NO_CASE for value in _parameters(item))


def _parameters(item: object) -> list[object]:
    callspec = getattr(item, "callspec", None)
    return list(callspec.params.values()) if callspec else []
