"""Silences diffusers and transformers, and leaves their global state as it was."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import cast

# A warning from loading one of their compiled modules is put down to importlib.
_NOISY = re.compile(
    r"(diffusers|transformers|peft|accelerate|torch|importlib|arena_bench\.generators)\b"
)


@contextmanager
def quiet() -> Iterator[None]:
    """Drops the libraries' logs and warnings.

    Filters are added and removed. Saving and restoring, as `catch_warnings` does, would undo
    what another thread (pytest's, between cases) set meanwhile.
    """
    thread = threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    filters = cast(list[object], warnings.filters)
    ignore = ("ignore", None, Warning, _NOISY, 0)
    filters.insert(0, ignore)
    with ExitStack() as undo:
        undo.callback(_discard, filters, ignore)
        for library in ("diffusers", "transformers"):
            # Its handler is made on first use.
            import_module(f"{library}.utils.logging").get_logger()
        for name in ("diffusers", "transformers", "torch._dynamo", "torch._inductor"):
            for handler in logging.getLogger(name).handlers:
                handler.addFilter(from_elsewhere)
                undo.callback(handler.removeFilter, from_elsewhere)
        yield


def _discard(items: list[object], item: object) -> None:
    with suppress(ValueError):
        items.remove(item)


@contextmanager
def no_loading_bars() -> Iterator[None]:
    from diffusers.utils import logging as diffusers_logging
    from transformers.utils.logging import set_tqdm_hook

    with ExitStack() as undo:
        if diffusers_logging.is_progress_bar_enabled():
            diffusers_logging.disable_progress_bar()
            undo.callback(diffusers_logging.enable_progress_bar)
        before = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
        undo.callback(set_tqdm_hook, before)
        yield
