"""Reading a weights file without running its code, and loading it with nothing left over."""

import argparse
import hashlib
import io
import pickle
import warnings
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open

from arena_bench.metrics.weights import ALEXNET_SHA256

# CSD is published as a training checkpoint, written under NumPy 1, that also holds these.
_HARMLESS_GLOBALS: list[Any] = [
    argparse.Namespace,
    np.dtype,
    np.dtypes.Float64DType,
    (np.float64().__reduce__()[0], "numpy.core.multiarray.scalar"),
]
# torch reads its format from before 1.6 only by unpickling it freely, so a file in that format
# must be one of these, by its SHA-256: the `lpips` package's layers, or torchvision's AlexNet.
KNOWN_FILES = {
    "df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0",
    ALEXNET_SHA256,
}


class UnfitWeights(Exception):
    """Its message completes "the file does not hold the weights: ..."."""


def read_tensors(path: Path, prefix: str = "") -> dict[str, torch.Tensor]:
    """The tensors whose names start with `prefix`, named without it."""
    try:
        with path.open("rb") as file:
            # By content: a file in a hub cache or an artifact store may have any name.
            is_safetensors = file.read(9)[8:] == b"{"
        if is_safetensors:
            with safe_open(path, "pt") as file:
                tensors = {name: file.get_tensor(name) for name in list(file.keys())}
        else:
            tensors = _read_checkpoint(path)
    except pickle.UnpicklingError:
        raise UnfitWeights(
            "it is not a file of plain tensors in a current format, and code is never run"
        ) from None
    except Exception as error:  # A damaged file fails in many ways.
        cause = str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
        raise UnfitWeights(f"it cannot be read ({cause})") from None
    plain = {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
    return {name.removeprefix(prefix): t for name, t in plain.items() if name.startswith(prefix)}


def _read_checkpoint(path: Path) -> dict[str, torch.Tensor]:
    with (
        warnings.catch_warnings(action="ignore"),
        torch.serialization.safe_globals(_HARMLESS_GLOBALS),
    ):
        if zipfile.is_zipfile(path):
            # Mapping skips CSD's optimiser state, which is half of its file.
            saved = torch.load(path, "cpu", weights_only=True, mmap=True)
        else:
            content = path.read_bytes()
            is_known = hashlib.sha256(content).hexdigest() in KNOWN_FILES
            saved = torch.load(io.BytesIO(content), "cpu", weights_only=not is_known)
    state = saved.get("model_state_dict", saved)
    return {str(name): item for name, item in state.items() if isinstance(item, torch.Tensor)}


def refuse_misfits(
    missing: Collection[str], unexpected: Collection[str], misshapen: Collection[str]
) -> None:
    faults = {"missing": missing, "unexpected": unexpected, "of the wrong shape": misshapen}
    if found := [f"{len(n)} {fault}, such as {min(n)}" for fault, n in faults.items() if n]:
        raise UnfitWeights(f"its tensors do not fit ({'; '.join(found)})")


def fill(module: torch.nn.Module, tensors: Mapping[str, torch.Tensor], device: str) -> None:
    """Gives a module, which may be on the meta device, exactly these weights, in float32."""
    empty = module.state_dict()
    misshapen = [n for n in empty.keys() & tensors.keys() if tensors[n].shape != empty[n].shape]
    refuse_misfits(empty.keys() - tensors.keys(), tensors.keys() - empty.keys(), misshapen)
    if broken := [name for name, tensor in tensors.items() if not tensor.isfinite().all()]:
        raise UnfitWeights(
            f"its tensors do not fit ({len(broken)} not finite, such as {broken[0]})"
        )
    # Copied, so that no weight stays mapped to a file that could be overwritten.
    own = {name: tensors[name].to(device, empty[name].dtype, copy=True) for name in empty}
    module.load_state_dict(own, assign=True)
    module.eval()
