import re
from functools import partial

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from arena_bench.metrics import precision
from tests.metrics.pictures import load_scorer, picture, score_table

FLAGS = (torch.backends.mkldnn.matmul, torch.backends.mkldnn.conv)


@pytest.mark.parametrize("name", ["gram", "dino"])
def test_the_convolutions_used_on_cuda_give_the_same_scores(name, monkeypatch):
    images, artworks = [picture(1)], [picture(2), picture(3)]
    expected = score_table(load_scorer(name), images, artworks)
    calls, convolve = [], precision._conv2d
    monkeypatch.setattr(precision, "_conv2d", lambda *a, **k: calls.append(1) or convolve(*a, **k))
    scorer = load_scorer(name)
    with precision.ExactConvolutions():
        found = score_table(scorer, images, artworks)
    assert calls
    assert np.abs(found - expected).max() < 1e-6


class WatchesProducts(TorchDispatchMode):
    """Sees each operation as torch runs it, with the flags that another thread would then read."""

    def __init__(self):
        super().__init__()
        self.flags, self.dtypes = set(), set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.flags.update(flag.fp32_precision for flag in FLAGS)
        if re.search("conv|mm|matmul|linear|attention", func.__name__):
            self.dtypes.add(args[0].dtype)
        return func(*args, **kwargs or {})


@pytest.mark.parametrize("name", ["gram", "lpips", "dino", "clip"])
def test_scoring_leaves_a_models_precision_alone_and_is_not_lowered_by_it(name, request):
    scorer = load_scorer(name) if name == "clip" else request.getfixturevalue(name)
    pair = [picture(1)], [picture(2)]
    expected = score_table(scorer, *pair)
    for flag in FLAGS:
        request.addfinalizer(partial(setattr, flag, "fp32_precision", flag.fp32_precision))
        flag.fp32_precision = "bf16"
    with WatchesProducts() as seen:
        found = score_table(scorer, *pair)
    assert (seen.flags, seen.dtypes) == ({"bf16"}, {torch.float64})
    assert found == pytest.approx(expected, abs=1e-5)
