"""Our images and plain diffusers' images of the same shots, and how they are compared."""

import json
from contextlib import closing

import numpy as np
import pytest

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.opening import open_diffusers
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings
from arena_bench.settings_reader import checked_value
from tests.support.tiny_pipelines import plain_image

STEPS = 2
SHOTS = [
    Shot("A harbour at dawn in the style of Été by Émile Roux.", 11),
    Shot("two boats", 12),
    Shot("two boats", 13),
]


def settings_for(model=None, **options):
    options |= {name: checked_value(name, options[name]) for name in options if "lora" in name}
    return Settings(model=model and str(model), **{"steps": STEPS, "device": "cpu"} | options)


def opened(model, **options):
    return open_diffusers(settings_for(model, **options))


def run(generator, shots=SHOTS):
    with closing(generator):
        generator.prepare(shots)
        return generator.render(shots)


def ours(model, shots=SHOTS[:1], **options):
    return run(opened(model, **options), shots)


def plain(pipeline, shots=SHOTS[:1], **arguments):
    arguments = {"num_inference_steps": STEPS, "guidance_scale": 7.5} | arguments
    given = {name: value for name, value in arguments.items() if value is not None}
    return [plain_image(pipeline, *shot, **given) for shot in shots]


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def gap(first, second):
    """The largest difference of any pixel, in 8-bit levels. Rounding alone gives 0 or 1."""
    return np.abs(np.stack(first).astype(int) - np.stack(second)).max()


def refusal(model, **options):
    """The message that a run gets before anything is rendered."""
    with pytest.raises(InputError) as caught:
        opened(model, **options).prepare(SHOTS)
    return str(caught.value)
