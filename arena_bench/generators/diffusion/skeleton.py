"""Models built from their configuration alone, with shapes and no weights."""

from pathlib import Path
from typing import Any

from accelerate import init_empty_weights

from arena_bench.generators.diffusion.layout import Component
from arena_bench.generators.diffusion.libraries import class_of, refusing


def skeleton_of(component: Component, folder: Path) -> Any:
    model_class = class_of(component)
    unreadable = f"{folder} does not describe a {component.class_name}"
    with refusing(unreadable, "Save or copy the model again."), init_empty_weights():
        if hasattr(model_class, "load_config"):
            return model_class.from_config(model_class.load_config(folder))
        return model_class(model_class.config_class.from_pretrained(folder))
