"""Reads the signatures of a pipeline's methods, and shadows its attributes for a while."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def defaults_of(function: Callable[..., object]) -> dict[str, Any]:
    """Each named parameter's default, or None where it has none."""
    return {
        name: None if parameter.default is parameter.empty else parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is not parameter.VAR_KEYWORD
    }


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Shadows an attribute on one object, past the `__setattr__` of modules and pipelines."""
    attributes = vars(owner)
    before = {name: attributes[name]} if name in attributes else {}
    attributes[name] = value
    try:
        yield
    finally:
        del attributes[name]
        attributes.update(before)
