"""From a model's SPEC to its generator."""

from dataclasses import dataclass
from importlib import import_module

from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.settings import Settings

_SIZE = frozenset({"width", "height"})
_ENDPOINT = frozenset({"model_version", "concurrency"})
_DIFFUSERS = frozenset(
    {"revision", "base", "lora", "lora_scale", "ema", "steps", "guidance", "scheduler"}
    | {"negative_prompt", "dtype", "offload", "compile"}
)


@dataclass(frozen=True)
class _Kind:
    noun: str
    module: str
    opener: str
    cannot_honour: frozenset[str]


_DIFFUSERS_KIND = _Kind("a diffusers model", "diffusion.opening", "open_diffusers", _ENDPOINT)
_KINDS_BY_PREFIX = {
    "py:": _Kind("a py: function", "function", "open_function", _DIFFUSERS | _SIZE | _ENDPOINT),
    "images:": _Kind("an images: folder", "folder", "open_folder", _DIFFUSERS | _SIZE | _ENDPOINT),
    "openai:": _Kind("an openai: endpoint", "endpoint", "open_endpoint", _DIFFUSERS),
}


def is_diffusers(spec: str) -> bool:
    return _kind_of(spec) is _DIFFUSERS_KIND


def cannot_honour(spec: str | None) -> frozenset[str]:
    """The settings that would have no effect on this model."""
    return _kind_of(spec or "").cannot_honour


def setting_mistakes(settings: Settings) -> list[str]:
    """What can be refused without looking at the model."""
    if not is_diffusers(settings.model or ""):
        return _unhonoured(settings)
    from arena_bench.generators.diffusion.setting_mistakes import mistakes_in

    return [*_unhonoured(settings), *mistakes_in(settings)]


def _unhonoured(settings: Settings) -> list[str]:
    kind = _kind_of(settings.model or "")
    return [
        f"The setting `{name}` would have no effect on {kind.noun} ({settings.model}). "
        "Remove it from the command line or from [tool.arena-bench]."
        for name in sorted(kind.cannot_honour)
        if getattr(settings, name) != getattr(Settings, name)
    ]


def open_generator(settings: Settings) -> Generator:
    """The generator for `settings.model`, with nothing heavy loaded yet."""
    if not settings.model:
        raise InputError("No model was given. Name one with --model, such as --model=canary.")
    kind = _kind_of(settings.model)
    problems = Problems()
    problems.add(*_unhonoured(settings))
    with problems.gather():
        module = import_module(f"arena_bench.generators.{kind.module}")
        generator: Generator = getattr(module, kind.opener)(settings)
    problems.raise_any()
    return generator


def _kind_of(spec: str) -> _Kind:
    prefix, colon, _ = spec.partition(":")
    return _KINDS_BY_PREFIX.get(prefix + colon, _DIFFUSERS_KIND)
