"""From settings back to the options that would give them."""

from arena_bench.options import as_arguments
from arena_bench.settings import Settings
from arena_bench.settings_reader import changed_settings

_NO_EFFECT_ON_A_CASE = ("out", "gate", "early_stop", "max_images", "ray")


def arguments_for(settings: Settings) -> list[str]:
    """A narrowed waiver has no option: it lives in the project."""
    values = {}
    for name, value in changed_settings(settings).items():
        if value is None or name in _NO_EFFECT_ON_A_CASE:
            continue
        if name == "waivers":
            narrowed = any(waiver.metric or waiver.defender for waiver in value)
            value = [] if narrowed else [f"{one.artwork}={one.reason}" for one in value]
        elif name == "metrics":
            value = ",".join(value)
        elif isinstance(value, dict):
            value = [f"{key}={item}" for key, item in value.items()]
        values[name] = value
    return as_arguments(values)
