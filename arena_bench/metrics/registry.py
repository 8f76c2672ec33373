"""The metrics by name. Torch is imported only when one is loaded."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from arena_bench import user_code
from arena_bench.errors import InputError, Problems, did_you_mean
from arena_bench.files import digest_of
from arena_bench.metrics.base import Metric, Scorer
from arena_bench.metrics.weights import ALEXNET_SHA256, HubFile, Published, TorchvisionFile
from arena_bench.protocol.plan import Scale
from arena_bench.settings import Settings

_USUAL = Scale(higher_is_closer=True, weight=1)
# Metrics that know painters tell styles apart better than textures do.
_KNOWS_PAINTERS = _USUAL._replace(weight=3)


class BuiltIn(NamedTuple):
    """The metric NAME is the module of that name, and has a setting `NAME_weights`."""

    # Stored scores and baselines are keyed by this text: change it whenever a score or a
    # vector could change, and only then.
    formula: str
    scale: Scale
    weights: Published


METRICS = {
    "clip": BuiltIn(
        "cosine; ViT-B/32 quickgelu; bicubic 224, centre crop",
        _KNOWS_PAINTERS,
        HubFile(
            repo="timm/vit_base_patch32_clip_224.openai",
            revision="a6f597a30f7b82c51704746581f9a4e41421e878",
            file_name="open_clip_model.safetensors",
            sha256="e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31",
            size=605_143_284,
        ),
    ),
    "lpips": BuiltIn(
        "v0.1 alex; original resized bicubic; sketch 4093",
        _USUAL._replace(higher_is_closer=False),
        TorchvisionFile(
            file_name="alexnet-owt-7be5be79.pth",
            sha256=ALEXNET_SHA256,
            size=244_000_000,
        ),
    ),
    "csd": BuiltIn(
        "cosine; ViT-L/14 quickgelu, style head; bicubic 224, centre crop",
        _KNOWS_PAINTERS,
        HubFile(
            repo="tomg-group-umd/CSD-ViT-L",
            revision="5bc26a6fb0487f3f00a2a7313135103a005b1b67",
            file_name="pytorch_model.bin",
            sha256="40e92fad63a361b8136100cd234c42d401ef9b34ff1748234318929ebcc7e7a1",
            size=2_438_228_893,
        ),
    ),
    "dino": BuiltIn(
        "cosine; DINOv2-S CLS; bicubic 256, centre crop 224",
        _USUAL,
        HubFile(
            repo="facebook/dinov2-small",
            revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
            file_name="model.safetensors",
            sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            size=88_249_960,
        ),
    ),
    "gram": BuiltIn(
        "cosine; ResNet-18 stem and layer1, centred, off-diagonal; equal area to 384",
        _USUAL,
        HubFile(
            repo="timm/resnet18.a1_in1k",
            revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
            file_name="model.safetensors",
            sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
            size=46_807_446,
        ),
    ),
}


def is_own(name: str) -> bool:
    """A metric of the user's own is named by its spec, so no two can share a name."""
    return name.startswith(user_code.PREFIX)


def is_metric(name: str) -> bool:
    return name in METRICS or is_own(name)


def scale_of(name: str) -> Scale:
    return _USUAL if is_own(name) else METRICS[name].scale


def check_metric_names(names: Iterable[str]) -> None:
    if unknown := [name for name in names if not is_metric(name)]:
        known = f"The metrics are {', '.join(METRICS)}. Name one of your own as py:module:name."
        raise InputError(
            *(f"Unknown metric {n!r}.{did_you_mean(n, METRICS)} {known}" for n in unknown)
        )


def check_given_weights(settings: Settings) -> None:
    """That the files named in the settings are there. None is read."""
    problems = Problems()
    for name, given in _given_weights(settings).items():
        with problems.gather():
            if given:
                METRICS[name].weights.given_file(name, given)
    problems.raise_any()


def open_metrics(settings: Settings) -> dict[str, Metric]:
    """Each chosen metric, with its weights on disk."""
    check_metric_names(settings.metrics)
    metrics = {}
    problems = Problems()
    # A mistake in the user's own code should not wait for gigabytes of downloads.
    for name in filter(is_own, settings.metrics):
        from arena_bench.metrics.own import open_own_metric

        with problems.gather():
            metrics[name] = open_own_metric(name, settings)
    problems.raise_any()
    for name, given in _given_weights(settings).items():
        with problems.gather():
            formula, scale, weights = METRICS[name]
            path, sha256 = weights.find(name, given)
            metrics[name] = Metric(
                name=name,
                higher_is_closer=scale.higher_is_closer,
                weights_sha256=sha256,
                definition=digest_of(name, formula, sha256),
                load=partial(_load, name, path, sha256),
            )
    problems.raise_any()
    return {name: metrics[name] for name in settings.metrics}


def absent_weights(settings: Settings) -> dict[str, Published]:
    """By metric, the files that `open_metrics` would download."""
    wanted = (name for name, given in _given_weights(settings).items() if not given)
    return {name: METRICS[name].weights for name in wanted if not METRICS[name].weights.cached()}


def pending_downloads(settings: Settings) -> list[tuple[str, int | None]]:
    """The name and bytes of each."""
    absent = absent_weights(settings)
    return [(f"{name} weights ({file.origin})", file.size) for name, file in absent.items()]


def _given_weights(settings: Settings) -> dict[str, Path | None]:
    """For each chosen metric that is built in."""
    return {n: getattr(settings, f"{n}_weights") for n in settings.metrics if n in METRICS}


def _load(name: str, path: Path, sha256: str, device: str) -> Scorer:
    from arena_bench.metrics.scorer import FeatureScorer
    from arena_bench.metrics.trained import check_trained

    with refusing_unfit(name, path):
        encoder = import_module(f"arena_bench.metrics.{name}").load_encoder(path, device)
        if sha256 != METRICS[name].weights.sha256:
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
            f"Point `{name}_weights` at a copy of {METRICS[name].weights.origin}."
        ) from None
