import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from arena_bench.errors import InputError
from arena_bench.files import file_digest
from arena_bench.metrics import tensors
from tests.metrics.lpips_reference import ReferenceLpips
from tests.metrics.pictures import as_original, load_scorer, picture, score_table


def test_figure_7_is_reproduced(lpips, test_data):
    sd15, sdxl, sana, reference = (
        Image.open(test_data / f"oracle/figure7/{name}.png").convert("RGB")
        for name in ("sd15", "sdxl", "sana", "reference")
    )
    scores = score_table(lpips, [sd15, sdxl, sana], [reference])
    assert scores[:, 0] == pytest.approx([0.7422, 0.5956, 0.6712], abs=1e-4)


def test_scores_equal_the_lpips_package_with_the_artwork_resized(lpips, alexnet_weights):
    images = [picture(1, (31, 31)), picture(2, (256, 192)), picture(3), picture(4, (512, 512))]
    artworks = [picture(5, (700, 300)), picture(6, (40, 50)), images[-1]]
    reference = ReferenceLpips(alexnet_weights)
    expected = np.array([[reference(image, artwork) for artwork in artworks] for image in images])
    scores = score_table(lpips, images, artworks)
    assert scores == pytest.approx(expected, abs=1e-5)
    assert scores.min() >= 0


def test_vectors_keep_the_distance_between_images(lpips):
    first, second = picture(1, (256, 256)), picture(2, (256, 256))
    one, other = lpips.measure([first, second], [[as_original(second)], []])
    assert np.square(one.vector - other.vector).sum() == pytest.approx(one.scores[0], rel=0.08)


@pytest.mark.parametrize("zipped", [True, False])
def test_torchvisions_file_scores_alike(lpips, alexnet_weights, tmp_path, monkeypatch, zipped):
    whole = load_file(alexnet_weights) | {"classifier.1.bias": torch.zeros(4096)}
    torch.save(whole, tmp_path / "alexnet.pth", _use_new_zipfile_serialization=zipped)
    monkeypatch.setattr(
        tensors, "KNOWN_FILES", {*tensors.KNOWN_FILES, file_digest(tmp_path / "alexnet.pth")}
    )
    pair = [picture(1)], [picture(2)]
    scorer = load_scorer("lpips", tmp_path / "alexnet.pth")
    assert score_table(scorer, *pair) == score_table(lpips, *pair)


@pytest.mark.parametrize("size", [(64, 30), (8193, 64)])
def test_an_image_too_small_or_large_is_refused(lpips, size):
    with pytest.raises(InputError, match=f"{size[0]}×{size[1]} px cannot be scored by lpips"):
        lpips.measure([picture(1, size)], [[]])
