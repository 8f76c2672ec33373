"""The torch device that generators and metrics run on: its memory and its rounding."""

import gc
import math
import os
import platform
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from arena_bench.errors import InputError
from arena_bench.files import cache_folder, digest_of, write_atomically

# Only CUDA's caching allocator has an exception type. The others raise a plain RuntimeError.
_ALLOCATOR_MESSAGE = re.compile(
    r"out of memory|can't allocate memory|not enough memory|bad_alloc"
    r"|_STATUS_ALLOC_FAILED|Invalid buffer size",
    re.IGNORECASE,
)
# What an encoder makes of some test pictures: a row of numbers for each.
Probe = tuple[tuple[float, ...], ...]
# As a share of how far the pictures are apart. It admits float16, and other hardware.
_ROUNDING = 0.02


def choose_device(requested: str = "auto") -> str:
    """CUDA, else MPS, else the CPU; or the requested device, once it is known to work."""
    import torch

    if requested == "auto":
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=requested).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"The device {requested!r} cannot be used ({reason}). "
            "Set `device` to auto, cpu, mps, cuda or cuda:N."
        ) from None
    return requested


def half_dtypes(requested: str = "auto") -> list[str]:
    """The 16-bit dtypes that the device runs well.

    The answer is remembered for this machine, so that a rerun need not import torch to find its
    stored images. It is asked again whenever torch is loaded anyway.
    """
    if requested == "cpu":
        return []
    visible = [value for name, value in sorted(os.environ.items()) if "VISIBLE_DEVICES" in name]
    gpus = sorted(path.name for path in Path("/dev").glob("nvidia[0-9]*"))
    machine = digest_of(requested, platform.node(), sys.prefix, version("torch"), visible, gpus)
    memo = cache_folder() / "devices" / machine
    if "torch" not in sys.modules:
        with suppress(OSError):
            return memo.read_text("ascii").split()
    import torch

    device = torch.device(choose_device(requested))
    found = [] if device.type == "cpu" else ["float16", "bfloat16"]
    if device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0):
        found.remove("bfloat16")
    with suppress(OSError):
        write_atomically(memo, " ".join(found).encode())
    return found


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return True
    return isinstance(error, RuntimeError) and bool(_ALLOCATOR_MESSAGE.search(str(error)))


def free_memory() -> None:
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
        if torch.backends.mps.is_available():
            torch.mps.empty_cache()


def same_probe(first: Sequence[Sequence[float]], other: Sequence[Sequence[float]]) -> bool:
    """Whether two probes differ by no more than rounding."""
    if len(first) != len(other) or len({*map(len, first), *map(len, other)}) > 1:
        return False
    centre = [sum(column) / len(first) for column in zip(*first, strict=True)]
    spread = sum(math.dist(row, centre) for row in first)
    return sum(map(math.dist, first, other, strict=True)) <= _ROUNDING * spread
