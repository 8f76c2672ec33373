"""`dino`: the cosine of DINOv2-small's CLS token (Oquab et al., 2023)."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers import Dinov2Config, Dinov2Model, logging

from arena_bench.metrics.encoder import IMAGENET, EmbeddingEncoder, Encoder
from arena_bench.metrics.tensors import fill, read_tensors, refuse_misfits

_SHORT_SIDE, _CROP = 256, 224


def load_encoder(path: Path, device: str) -> Encoder:
    # Only this loader knows what each release of transformers calls the published tensors.
    with _quietly():
        network, found = Dinov2Model.from_pretrained(
            None,
            config=Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518),
            state_dict=read_tensors(path),
            dtype="float32",
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    misshapen = [name for name, *_ in found["mismatched_keys"]]
    refuse_misfits(found["missing_keys"], found["unexpected_keys"], misshapen)
    fill(network, network.state_dict(), device)
    return EmbeddingEncoder(
        lambda pixels: network(pixels).pooler_output, IMAGENET, _SHORT_SIDE, _CROP
    )


@contextmanager
def _quietly() -> Iterator[None]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)
