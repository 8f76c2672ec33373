"""The kinds of case. Each module here is one, and its name is the kind's name.

The plugin reads `KINDS` at every pytest start-up, so no module is imported until it is asked for.
"""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena_bench.protocol.kind import Kind

KINDS = tuple(module.name for module in pkgutil.iter_modules(__path__))
# These own their images, and so are pytest-benchmark cases.
TIMED_KINDS = ("entry_trial", "duel", "silent_trial")


def kind_named(name: str) -> Kind:
    kind: Kind = import_module(f"{__name__}.{name}").KIND
    return kind
