"""From a model's SPEC to its generator."""

from dataclasses import dataclass
from pkgutil import resolve_name

from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.model_kind import ModelKind
from arena_bench.openai_service import find_service
from arena_bench.settings import Settings

_SIZE = frozenset({"width", "height"})
_ENDPOINT = frozenset({"model_version", "concurrency"})
_DIFFUSERS = frozenset(
    {"revision", "base", "lora", "lora_scale", "ema", "steps", "guidance", "scheduler"}
    | {"negative_prompt", "dtype", "offload", "compile"}
)


@dataclass(frozen=True)
class _Row:
    noun: str
    # Named and not imported, so that a run loads only its own kind's libraries.
    opener: str
    cannot_honour: frozenset[str]


_NO_CONTROL = _DIFFUSERS | _SIZE | _ENDPOINT
_ROWS = {
    ModelKind.DIFFUSERS: _Row("a diffusers model", "diffusion.opening:open_diffusers", _ENDPOINT),
    ModelKind.FUNCTION: _Row("a py: function", "function:open_function", _NO_CONTROL),
    ModelKind.FOLDER: _Row("an images: folder", "folder:open_folder", _NO_CONTROL),
    ModelKind.ENDPOINT: _Row("an openai: endpoint", "endpoint:open_endpoint", _DIFFUSERS),
}


def cannot_honour(spec: str | None) -> frozenset[str]:
    """The settings that would have no effect on this model."""
    return _ROWS[ModelKind.of(spec)].cannot_honour


def setting_mistakes(settings: Settings) -> list[str]:
    """What can be refused without looking at the model."""
    problems = _unhonoured(settings)
    match ModelKind.of(settings.model):
        case ModelKind.DIFFUSERS:
            from arena_bench.generators.diffusion.setting_mistakes import mistakes_in

            problems.add(*mistakes_in(settings))
        case ModelKind.ENDPOINT:
            with problems.gather():
                find_service()
    return problems.found


def _unhonoured(settings: Settings) -> Problems:
    row, problems = _ROWS[ModelKind.of(settings.model)], Problems()
    for name in sorted(row.cannot_honour):
        if getattr(settings, name) != getattr(Settings, name):
            problems.add(
                f"The setting `{name}` would have no effect on {row.noun} ({settings.model}). "
                "Remove it from the command line or from [tool.arena-bench]."
            )
    return problems


def open_generator(settings: Settings) -> Generator:
    """The generator for `settings.model`, with nothing heavy loaded yet."""
    if not settings.model:
        raise InputError("No model was given. Name one with --model, such as --model=canary.")
    opener = resolve_name(f"arena_bench.generators.{_ROWS[ModelKind.of(settings.model)].opener}")
    problems = _unhonoured(settings)
    with problems.gather():
        generator: Generator = opener(settings)
    problems.raise_any()
    return generator
