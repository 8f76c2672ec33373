import itertools

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import load_file

from arena_bench.canary.painter import paint
from arena_bench.canary.studio import WORKS
from arena_bench.metrics.registry import METRICS
from arena_bench.settings import Settings
from tests.metrics.pictures import picture, score_table


def test_scores_equal_covariances_of_timms_own_network(gram):
    network = timm.create_model("resnet18").eval()
    network.load_state_dict(load_file(METRICS["gram"].weights.cached()))
    images = [picture(1), picture(2)]
    pixels = (np.stack(images) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        batch = torch.tensor(pixels).float().permute(0, 3, 1, 2)
        stages = network.forward_intermediates(batch, indices=[0, 1], intermediates_only=True)
    cosines = []
    for stage in stages:
        a, b = (np.cov(maps.flatten(1).numpy())[np.triu_indices(64, 1)] for maps in stage)
        cosines.append(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    assert score_table(gram, images[:1], images[1:]) == pytest.approx(np.mean(cosines), abs=1e-5)


def test_style_beats_subject_by_far_more_than_delta(gram):
    works = [work.id for work in WORKS]
    duels = list(itertools.permutations(range(len(works)), 2))
    images = [Image.fromarray(paint(works[subject], works[style])) for subject, style in duels]
    scores = score_table(gram, images, [Image.fromarray(paint(work, work)) for work in works])
    margins = [
        row[style] - row[subject] for row, (subject, style) in zip(scores, duels, strict=True)
    ]
    assert min(margins) > 5 * Settings.delta


@pytest.mark.parametrize("side", [64, 1024])
def test_a_square_detail_finds_its_painting_at_any_size(gram, test_data, side):
    paintings = [Image.open(path) for path in sorted(test_data.glob("paintings/*.jpg"))[::5]]
    squares = [p.resize((side, side), box=(0, 0, min(p.size), min(p.size))) for p in paintings]
    assert list(score_table(gram, squares, paintings).argmax(1)) == list(range(len(paintings)))
