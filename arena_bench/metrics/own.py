"""`py:module:name`: the cosine of the vectors that a user's own encoder gives.

Its weights cannot be hashed, so it is known by its *probe*: what it makes of a few test pictures.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from arena_bench.devices import Probe, choose_device, free_memory, is_out_of_memory, same_probe
from arena_bench.errors import InputError, RunError
from arena_bench.files import digest_of
from arena_bench.metrics.base import Metric, Scorer
from arena_bench.metrics.encoder import Encoder
from arena_bench.metrics.scorer import FeatureScorer, seeded_signs
from arena_bench.metrics.trained import trial_pictures
from arena_bench.settings import Settings
from arena_bench.user_code import describe, importable, resolve

# Stored scores and baselines are keyed by this text: change it with the score or with the probe.
_FORMULA = "cosine; probe of 8 numbers for 4 pictures at 2 sizes"
# The second is large and oblong, so that a change to the encoder's resizing or cropping shows.
_TRIAL_SIZES = ((128, 128), (640, 400))
_PROBE_WIDTH = 8
# Of unit vectors about their mean. Below it, the store's 16-bit rounding would hide styles.
_LEAST_SPREAD = 0.005
_LOADER = "a function that takes a device and returns an encoder"
_ENCODER = "The encoder must turn a list of PIL images into one vector of numbers for each."


def open_own_metric(spec: str, settings: Settings) -> Metric:
    """Loads it once to try it, since only that shows which stored scores are its own."""
    folder = Path.cwd()
    fingerprint = getattr(resolve(spec, _LOADER, folder), "fingerprint", None)
    if fingerprint is not None and not (isinstance(fingerprint, str) and fingerprint):
        raise InputError(
            f"The `fingerprint` of {spec} is {fingerprint!r}. Make it a string that changes "
            "whenever the vectors would, or remove it."
        )
    # With Ray, the GPUs are the workers'.
    device = "cpu" if settings.ray else choose_device(settings.device)
    probe = _tried(spec, folder, device)[1]
    if device != "cpu":
        free_memory()
    return Metric(
        name=spec,
        higher_is_closer=True,
        weights_sha256="",
        definition=digest_of(spec, _FORMULA, fingerprint),
        load=partial(_load, spec, folder, probe),
        probe=probe,
        is_stored=fingerprint is not None,
    )


def _load(spec: str, folder: Path, expected: Probe, device: str) -> Scorer:
    encoder, probe = _tried(spec, folder, device)
    if not same_probe(expected, probe):
        raise InputError(
            f"The metric {spec} gives other vectors each time that it is loaded. Some of its "
            "weights may be random, as when a layer is missing from their file. Load them all."
        )
    return FeatureScorer(encoder, device)


def _tried(spec: str, folder: Path, device: str) -> tuple[Encoder, Probe]:
    # A fresh seed shows up weights that are left random, and the caller's own stream is kept.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.seed()
        try:
            encoder = _OwnEncoder(spec, folder, device)
            return encoder, _probe(spec, partial(encoder.features, device="cpu"))
        except RunError as error:
            raise InputError(str(error)) from None
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise InputError(
                f"The metric {spec} ran out of memory on {device}. Free the device of other work."
            ) from None


def _probe(spec: str, encode: Callable[[Sequence[Image.Image]], torch.Tensor]) -> Probe:
    batches = [trial_pictures(size) for size in _TRIAL_SIZES]
    together = [encode(batch) for batch in batches]
    if min(vectors.var(0).sum().sqrt() for vectors in together) < _LEAST_SPREAD:
        raise InputError(
            f"The metric {spec} gives almost the same vector for every picture, so it cannot tell "
            "styles apart. Check that its weights are loaded, and how it scales the pixels."
        )
    if not same_probe(together[0].tolist(), encode(batches[0]).tolist()):
        raise InputError(
            f"The metric {spec} gives other vectors each time for the same pictures. Put its "
            "network in eval() mode, and remove any random cropping."
        )
    if not same_probe(together[0].tolist(), [encode([one])[0].tolist() for one in batches[0]]):
        raise InputError(
            f"The metric {spec} gives a picture another vector alone than in a batch. Put its "
            "network in eval() mode, and do not normalise across the batch. In bfloat16 this "
            "may be rounding, so use float32."
        )
    vectors = torch.cat(together)
    signs = seeded_signs(_PROBE_WIDTH * vectors.shape[1]).view(-1, _PROBE_WIDTH)
    return tuple(map(tuple, (vectors.double() @ signs.double()).round(decimals=6).tolist()))


class _OwnEncoder(Encoder):
    def __init__(self, spec: str, folder: Path, device: str) -> None:
        self._spec, self._folder = spec, folder
        self._width: int | None = None
        load = resolve(spec, _LOADER, folder)
        with self._calling(f"It must be {_LOADER}."):
            self._encode = load(device)
        if not callable(self._encode):
            kind = type(self._encode).__name__
            raise RunError(f"The metric {spec} returned a {kind}. It must be {_LOADER}.")

    def features(self, pictures: Sequence[Image.Image], device: str) -> torch.Tensor:
        with self._calling(_ENCODER), torch.no_grad():
            # Copies, since the other metrics score the same pictures.
            result = self._encode([picture.copy() for picture in pictures])
            result = list(result) if isinstance(result, Iterator) else result
        try:
            vectors = torch.stack([_numbers(row) for row in result])
        except TypeError, ValueError, RuntimeError, LookupError:
            raise self._bad(f"a {type(result).__name__} that is not a table of numbers") from None
        if vectors.ndim != 2 or len(vectors) != len(pictures) or vectors.shape[1] < 2:
            raise self._bad(f"the shape {tuple(vectors.shape)} for {len(pictures)} image(s)")
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise self._bad(f"vectors of two lengths, {self._width} and {vectors.shape[1]}")
        vectors /= vectors.norm(dim=1, keepdim=True)
        if not vectors.isfinite().all():
            raise self._bad("a vector that is all zeros, or holds NaN or infinity")
        return vectors.float().to(device)

    @contextmanager
    def _calling(self, remedy: str) -> Iterator[None]:
        # An audit may be called under a training loop's autocast, which its workers never see.
        plain = partial(torch.autocast, enabled=False)
        try:
            with importable(self._folder), plain("cpu"), plain("cuda"):
                yield
        except (Exception, SystemExit) as error:
            if is_out_of_memory(error):
                raise
            raise RunError(f"The metric {self._spec} raised {describe(error)}. {remedy}") from error

    def _bad(self, what: str) -> RunError:
        return RunError(f"The metric {self._spec} returned {what}. {_ENCODER}")


def _numbers(row: Any) -> torch.Tensor:
    if isinstance(row, torch.Tensor):
        return row.detach().cpu().double()
    return torch.from_numpy(np.array(row, np.float64))
