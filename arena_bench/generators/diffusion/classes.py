"""The class that a pipeline's index names, and a model of it with shapes and no weights."""

from importlib import import_module
from pathlib import Path
from typing import Any

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.failures import refusing
from arena_bench.generators.diffusion.layout import Component


def class_of(component: Component) -> Any:
    module = component.library
    if module not in ("diffusers", "transformers"):
        module = f"diffusers.pipelines.{module}"
    try:
        # resolve_name would follow dots in the class's name, which may be a stranger's.
        return getattr(import_module(module), component.class_name)
    except AttributeError, ModuleNotFoundError:
        raise InputError(
            f"{component.class_name} is not in the installed {component.library}, and remote code "
            "is never run. Upgrade the library, or load the model yourself in a function and "
            "audit py:module:function."
        ) from None


def skeleton_of(component: Component, folder: Path) -> Any:
    from accelerate import init_empty_weights

    model_class = class_of(component)
    unreadable = f"{folder} does not describe a {component.class_name}"
    with refusing(unreadable, "Save or copy the model again."), init_empty_weights():
        if hasattr(model_class, "load_config"):
            return model_class.from_config(model_class.load_config(folder))
        return model_class(model_class.config_class.from_pretrained(folder))
