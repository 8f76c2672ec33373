import pytest
import torch
from PIL import ImageOps
from safetensors.torch import load_file, save_file
from transformers import BitImageProcessorPil, Dinov2Model

from arena_bench.errors import InputError
from arena_bench.metrics.registry import METRICS
from tests.metrics.pictures import load_scorer, picture


def test_vectors_equal_the_transformers_cls_token(dino):
    repo, revision = METRICS["dino"].weights.repo, METRICS["dino"].weights.revision
    processor = BitImageProcessorPil.from_pretrained(repo, revision=revision)
    model = Dinov2Model.from_pretrained(repo, revision=revision)
    images = [picture(1), picture(2, (500, 333)), picture(3, (256, 299))]
    with torch.inference_mode():
        expected = model(**processor(images, return_tensors="pt")).pooler_output
    for found, token in zip(dino.measure(images, [[]] * 3), expected, strict=True):
        assert found.vector == pytest.approx((token / token.norm()).numpy(), abs=1e-5)


def test_a_thin_strip_is_scored_by_its_middle(dino):
    middle = picture(1, (1000, 2))
    strip = ImageOps.expand(middle, (500_000, 0))
    found, expected = dino.measure([strip, middle], [[], []])
    assert found.vector == pytest.approx(expected.vector, abs=1e-5)


@pytest.fixture
def tensors(dino):
    return load_file(METRICS["dino"].weights.cached())


def test_a_pytorch_file_in_half_precision_loads_by_the_published_names(dino, tensors, tmp_path):
    torch.save({f"module.{name}": one.half() for name, one in tensors.items()}, tmp_path / "w")
    [found], [expected] = (
        scorer.measure([picture(1)], [[]]) for scorer in (load_scorer("dino", tmp_path / "w"), dino)
    )
    assert found.vector == pytest.approx(expected.vector, abs=2e-3)


def test_tensors_that_transformers_would_leave_random_are_refused(tensors, tmp_path, capfd):
    del tensors["encoder.layer.3.attention.attention.key.weight"]
    save_file(tensors | {"extra": torch.ones(1), "layernorm.bias": torch.ones(3)}, tmp_path / "w")
    with pytest.raises(InputError, match=r"1 missing.*1 unexpected.*1 of the wrong shape"):
        load_scorer("dino", tmp_path / "w")
    assert capfd.readouterr() == ("", "")
