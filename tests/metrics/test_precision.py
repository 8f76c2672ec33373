import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.utils._python_dispatch import TorchDispatchMode

from arena_bench.metrics import precision
from arena_bench.metrics.registry import METRICS
from tests.metrics.pictures import load_scorer, picture, score_table

FLAGS = (torch.backends.mkldnn.matmul, torch.backends.mkldnn.conv)


class WatchesProducts(TorchDispatchMode):
    """Sees each operation as torch runs it, with the flags that another thread would then read."""

    def __init__(self):
        super().__init__()
        self.flags, self.dtypes, self.operations = set(), set(), set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.flags.update(flag.fp32_precision for flag in FLAGS)
        if re.search("conv|mm|matmul|linear|attention", func.__name__):
            self.dtypes.add(args[0].dtype)
            self.operations.add(func.__name__)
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


@pytest.mark.parametrize("name", ["gram", "lpips", "dino"])
def test_the_convolutions_used_on_cuda_give_the_same_scores(name, request):
    scorer, pair = request.getfixturevalue(name), ([picture(1, (96, 64))], [picture(2)])
    expected = score_table(scorer, *pair)
    with WatchesProducts() as seen, precision.ConvolutionsAsProducts():
        found = score_table(scorer, *pair)
    assert seen.operations
    assert not [operation for operation in seen.operations if "conv" in operation]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
class TestOnCuda:
    @pytest.fixture(params=["ieee", "tf32"])
    def products(self, request, monkeypatch):
        """As a model under test may leave the flags. Convolutions are TF32, as by default."""
        monkeypatch.setattr(torch.backends.cudnn.conv, "fp32_precision", "tf32")
        monkeypatch.setattr(torch.backends.cuda.matmul, "fp32_precision", request.param)
        return request.param

    def test_a_convolution_is_exact_while_another_thread_keeps_its_tf32(self, products):
        random = torch.Generator().manual_seed(0)
        maps = torch.randn(8, 64, 64, 64, generator=random).cuda()
        kernel = torch.randn(64, 64, 3, 3, generator=random).cuda()
        exact = torch.conv2d(maps.double(), kernel.double())
        rendered = torch.conv2d(maps, kernel)
        with precision.full_precision("cuda"), ThreadPoolExecutor() as model:
            scored = torch.conv2d(maps, kernel)
            rendered_meanwhile = model.submit(torch.conv2d, maps, kernel).result()
        assert (scored - exact).abs().max() < 1e-3
        assert torch.equal(rendered_meanwhile, rendered)
        if torch.cuda.get_device_capability() >= (8, 0):
            assert (rendered - exact).abs().max() > 1e-2

    @pytest.mark.parametrize("name", ["gram", "lpips", "dino", "clip"])
    def test_scores_equal_the_cpus(self, name, products, request):
        weights = request.getfixturevalue("alexnet_weights") if name == "lpips" else None
        pair = [picture(1, (512, 512)), picture(2)], [picture(3, (700, 500))]
        on_cpu = score_table(load_scorer(name, weights), *pair)
        on_cuda = score_table(load_scorer(name, weights, "cuda"), *pair)
        assert on_cuda == pytest.approx(on_cpu, abs=1e-5)
        assert torch.backends.cuda.matmul.fp32_precision == products

    def test_a_users_copy_of_the_weights_is_accepted(self, gram, tmp_path):
        save_file(load_file(METRICS["gram"].weights.cached()), tmp_path / "copy", {"copied": "yes"})
        scorer = load_scorer("gram", tmp_path / "copy", "cuda")
        assert score_table(scorer, [picture(1)], [picture(1)]) == pytest.approx(1, abs=1e-5)
