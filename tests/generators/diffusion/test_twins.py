import numpy as np
import pytest
import torch

from tests.generators.diffusion.rendering import SHOTS, plain
from tests.speed.floors import work_of_an_image
from tests.speed.twins import TWINS, build_twin, randomise
from tests.support.tiny_pipelines import build_pipeline

SD_PARTS = {"vae": 83_653_863, "text_encoder": 123_060_480}
PARAMETERS = {
    "sd15": SD_PARTS | {"unet": 859_520_964},
    "sdxl": SD_PARTS | {"unet": 2_567_463_684, "text_encoder_2": 694_659_840},
    "sana": {"vae": 312_250_275, "text_encoder": 2_614_341_888, "transformer": 1_604_641_952},
}
# Of one image at 25 steps with guidance. SD 1.5's scheduler calls the UNet 26 times.
TERAFLOPS = {
    "sd15": {"text": 0.0133, "denoiser": 52 * 0.803, "decoder": 2.51},
    "sdxl": {"text": 0.111, "denoiser": 50 * 6.76, "decoder": 10.47},
    "sana": {"text": 4.01, "denoiser": 50 * 2.97, "decoder": 8.37},
}


def models_of(pipeline):
    return {n: part for n, part in pipeline.components.items() if isinstance(part, torch.nn.Module)}


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_has_the_real_models_size_and_work(name):
    pipeline = build_twin(name, "meta")
    models = models_of(pipeline)
    assert {part: model.num_parameters() for part, model in models.items()} == PARAMETERS[name]
    work = work_of_an_image(pipeline, num_inference_steps=25, guidance_scale=7.5)
    counted = {stage: one.flops / 1e12 for stage, one in work.items()}
    assert counted == pytest.approx(TERAFLOPS[name], rel=0.005)


@pytest.mark.parametrize("family", ["sdxl", "sana"])
def test_filling_empty_models_restores_their_buffers_and_gives_a_picture(family):
    pipeline = build_pipeline(family)
    for model in models_of(pipeline).values():
        buffers = dict(model.named_buffers())
        randomise(model.to("meta"), "cpu", torch.Generator().manual_seed(0))
        torch.testing.assert_close(dict(model.named_buffers()), buffers)
    assert np.std(plain(pipeline, output_type="np")) > 0.02


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("name", TWINS)
def test_a_twin_gives_a_finite_picture(name):
    images = build_twin(name, "cuda")(
        SHOTS[0].prompt, num_inference_steps=25, guidance_scale=7.5, output_type="np"
    ).images
    assert images.std() > 0.02
