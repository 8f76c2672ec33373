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
# This one stays until the tests are selected, for cases that cannot be listed before then.
UNLISTED = object()


def is_ours(item: pytest.Item) -> bool:
    return RUN_FIXTURE in getattr(item, "fixturenames", ())


def cases_of(item: pytest.Item) -> list[Case]:
    from arena_bench.protocol.case import Case  # It imports numpy, which other projects are spared.

    return [value for value in _parameters(item) if isinstance(value, Case)]


def stands_in(item: object, stand_in: object = NO_CASE) -> bool:
    return any(value is stand_in for value in _parameters(item))


def function_id(item: pytest.Item) -> tuple[object, str]:
    """The same for all of one function's tests."""
    return item.parent, getattr(item, "originalname", item.name)


def collect_again(stand_in: pytest.Item, items: list[pytest.Item]) -> None:
    """Puts the selected cases of its function in its place."""
    assert isinstance(stand_in, pytest.Function)
    made = stand_in.ihook.pytest_pycollect_makeitem(
        collector=stand_in.parent, name=stand_in.originalname, obj=stand_in.function
    )
    config, place = stand_in.config, items.index(stand_in)
    config.hook.pytest_collection_modifyitems(session=stand_in.session, config=config, items=made)
    others = (item for item in items[place:] if function_id(item) != function_id(stand_in))
    items[place:] = [*made, *others]


def _parameters(item: object) -> list[object]:
    callspec = getattr(item, "callspec", None)
    return list(callspec.params.values()) if callspec else []
