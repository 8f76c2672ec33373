"""Random and retouched weights. As a script, it prints the tuning of each kind for each metric."""

import importlib
import os
import sys
from pathlib import Path
from unittest.mock import patch

import torch

from arena_bench.metrics.registry import METRICS
from arena_bench.metrics.tensors import read_tensors
from arena_bench.metrics.trained import tuning_of


def _like_each_row(tensor):
    rows = tensor.flatten(1)
    drawn = torch.randn_like(rows) * rows.std(1, keepdim=True) + rows.mean(1, keepdim=True)
    return drawn.view_as(tensor)


RANDOM = {
    "normal": lambda tensor: torch.randn_like(tensor) * 0.02,
    "uniform": torch.rand_like,
    "kaiming": lambda tensor: torch.nn.init.kaiming_uniform_(tensor.clone()),
    "orthogonal": lambda tensor: torch.nn.init.orthogonal_(tensor.clone()),
    "real statistics": lambda tensor: torch.randn_like(tensor) * tensor.std() + tensor.mean(),
    "real statistics by row": _like_each_row,
    "shuffled": lambda tensor: tensor.flatten()[torch.randperm(tensor.numel())].view_as(tensor),
}
TRAINED = {
    "real": lambda tensor: tensor,
    "float16": lambda tensor: tensor.half(),
    "bfloat16": lambda tensor: tensor.bfloat16(),
    "10% noise": lambda tensor: tensor + torch.randn_like(tensor) * 0.1 * tensor.std(),
}


def changed(tensors, change, seed=0):
    """Norms and biases stay as they were trained, which makes random weights harder to tell."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return {name: change(one) if one.ndim > 1 else one for name, one in tensors.items()}


def tuning_with(metric, path, change, seed):
    module = importlib.import_module(f"arena_bench.metrics.{metric}")

    def read(file, *prefix):
        tensors = read_tensors(file, *prefix)
        return changed(tensors, change, seed) if file == path else tensors

    with patch.object(module, "read_tensors", read):
        return tuning_of(module.load_encoder(path, "cpu"), "cpu")


def main(metrics):
    alexnet = Path(os.environ["ARENA_TEST_DATA"], "oracle/lpips/alexnet-features.safetensors")
    for metric in metrics:
        path = alexnet if metric == "lpips" else METRICS[metric].weights.cached()
        seeds = range(2 if metric in ("clip", "dino") else 20)
        for kind, change in (TRAINED | RANDOM).items():
            found = [
                tuning_with(metric, path, change, s) for s in (seeds if kind in RANDOM else [0])
            ]
            print(f"{metric:6}{kind:24}{min(found):.2f} to {max(found):.2f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["gram", "lpips", "dino", "clip"])
