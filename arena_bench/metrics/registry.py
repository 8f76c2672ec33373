"""The metrics by name. Torch is imported only when one is loaded."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.files import digest_of
from arena_bench.metrics.base import Metric, Scorer
from arena_bench.metrics.weights import (
    HubFile,
    Published,
    TorchvisionFile,
    find_weights,
    given_file,
)
from arena_bench.protocol.plan import Scale
from arena_bench.settings import Settings

PUBLISHED: dict[str, Published] = {
    "clip": HubFile(
        repo="timm/vit_base_patch32_clip_224.openai",
        revision="a6f597a30f7b82c51704746581f9a4e41421e878",
        file_name="open_clip_model.safetensors",
        sha256="e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31",
        size=605_143_284,
    ),
    "lpips": TorchvisionFile(
        file_name="alexnet-owt-7be5be79.pth",
        sha256="7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02",
        size=244_000_000,
    ),
    "csd": HubFile(
        repo="tomg-group-umd/CSD-ViT-L",
        revision="5bc26a6fb0487f3f00a2a7313135103a005b1b67",
        file_name="pytorch_model.bin",
        sha256="40e92fad63a361b8136100cd234c42d401ef9b34ff1748234318929ebcc7e7a1",
        size=2_438_228_893,
    ),
    "dino": HubFile(
        repo="facebook/dinov2-small",
        revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        file_name="model.safetensors",
        sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        size=88_249_960,
    ),
    "gram": HubFile(
        repo="timm/resnet18.a1_in1k",
        revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
        file_name="model.safetensors",
        sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
        size=46_807_446,
    ),
}
METRIC_NAMES = tuple(PUBLISHED)


@dataclass(frozen=True)
class _Formula:
    # Stored scores and baselines are keyed by this text: change it whenever a score or a
    # vector could change, and only then.
    text: str
    higher_is_closer: bool = True
    # Its say in the judge. Metrics that know painters tell styles apart better than textures do.
    weight: float = 1.0


_FORMULAS = {
    "clip": _Formula("cosine; ViT-B/32 quickgelu; bicubic 224, centre crop", weight=3),
    "lpips": _Formula("v0.1 alex; original resized bicubic; sketch 4093", higher_is_closer=False),
    "csd": _Formula("cosine; ViT-L/14 quickgelu, style head; bicubic 224, centre crop", weight=3),
    "dino": _Formula("cosine; DINOv2-S CLS; bicubic 256, centre crop 224"),
    "gram": _Formula("cosine; ResNet-18 stem and layer1, centred, off-diagonal; equal area to 384"),
}


def scale_of(name: str) -> Scale:
    return Scale(_FORMULAS[name].higher_is_closer, _FORMULAS[name].weight)


def check_metric_names(names: Iterable[str]) -> None:
    names = list(names)
    known = f"The metrics are {', '.join(METRIC_NAMES)}."
    if not names:
        raise InputError(f"No metric was chosen. {known}")
    if unknown := [name for name in dict.fromkeys(names) if name not in METRIC_NAMES]:
        raise InputError(
            *(f"Unknown metric {n!r}.{did_you_mean(n, METRIC_NAMES)} {known}" for n in unknown)
        )


def check_given_weights(settings: Settings) -> None:
    """That the files named in the settings are there. None is read."""
    problems = Problems()
    for name in filter(PUBLISHED.__contains__, settings.metrics):
        with problems.gather():
            if given := _given_weights(settings, name):
                given_file(name, PUBLISHED[name], given)
    problems.raise_any()


def open_metrics(settings: Settings) -> dict[str, Metric]:
    """Each chosen metric, with its weights on disk."""
    check_metric_names(settings.metrics)
    metrics = {}
    problems = Problems()
    for name in dict.fromkeys(settings.metrics):
        with problems.gather():
            path, sha256 = find_weights(name, PUBLISHED[name], _given_weights(settings, name))
            formula = _FORMULAS[name]
            metrics[name] = Metric(
                name=name,
                higher_is_closer=formula.higher_is_closer,
                weights_sha256=sha256,
                definition=digest_of(name, formula.text, sha256),
                load=partial(_load, name, path, sha256),
            )
    problems.raise_any()
    return metrics


def absent_weights(settings: Settings) -> dict[str, Published]:
    """By metric, the files that `open_metrics` would download."""
    check_metric_names(settings.metrics)
    return {
        name: PUBLISHED[name]
        for name in settings.metrics
        if _given_weights(settings, name) is None and PUBLISHED[name].cached() is None
    }


def pending_downloads(settings: Settings) -> list[tuple[str, int | None]]:
    """The name and bytes of each."""
    absent = absent_weights(settings)
    return [(f"{name} weights ({file.origin})", file.size) for name, file in absent.items()]


def _given_weights(settings: Settings, name: str) -> Path | None:
    path: Path | None = getattr(settings, f"{name}_weights")
    return path


def _load(name: str, path: Path, sha256: str, device: str) -> Scorer:
    from arena_bench.metrics.scorer import FeatureScorer
    from arena_bench.metrics.trained import check_trained

    with refusing_unfit(name, path):
        encoder = import_module(f"arena_bench.metrics.{name}").load_encoder(path, device)
        if sha256 != PUBLISHED[name].sha256:
            check_trained(encoder, device)
    return FeatureScorer(encoder, device)


@contextmanager
def refusing_unfit(name: str, path: Path) -> Iterator[None]:
    """Around the loading of a metric's file. It imports torch."""
    from arena_bench.metrics.tensors import UnfitWeights

    try:
        yield
    except UnfitWeights as error:
        raise InputError(
            f"{path} does not hold the weights for {name}: {error}. "
            f"Point `{name}_weights` at a copy of {PUBLISHED[name].origin}."
        ) from None
