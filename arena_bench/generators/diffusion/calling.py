"""One call of a pipeline, which gives each shot the image that a call for it alone would."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from PIL import Image

from arena_bench.generators.base import Rejected
from arena_bench.generators.diffusion.embeddings import Embeddings, Tensors
from arena_bench.generators.diffusion.families import Family
from arena_bench.generators.diffusion.introspection import defaults_of, replaced
from arena_bench.generators.diffusion.modules import denoiser_of, modules_of
from arena_bench.generators.diffusion.quiet import quiet
from arena_bench.protocol.works import Shot

# Pixels decoded at once. Decoding needs more memory than denoising and gains little from large
# batches; on the CPU it is faster in slices that stay in the cache.
_DECODED_ON_GPU = 2**20
_DECODED_ON_CPU = 2**16


class Caller:
    def __init__(self, pipeline: Any, family: Family, arguments: dict[str, Any]) -> None:
        self._pipeline = pipeline
        self._arguments = arguments
        self._dtype = denoiser_of(pipeline).dtype
        self._other_precision = [
            name
            for name, module in modules_of(pipeline).items()
            if name.startswith("text_encoder") and module.dtype != self._dtype
        ]
        self._embeddings = (
            Embeddings(pipeline, family.embeddings, arguments) if family.embeddings else None
        )

    @torch.no_grad()
    def encode(self, shots: Sequence[Shot], upcoming: Iterable[str]) -> Tensors:
        """What a call takes in place of the prompts. Empty for a class that takes them as text."""
        prompts = [shot.prompt for shot in shots]
        return self._embeddings.for_batch(prompts, upcoming) if self._embeddings else {}

    @torch.no_grad()
    def __call__(self, shots: Sequence[Shot], encoded: Tensors) -> list[Image.Image | Rejected]:
        prompts = [shot.prompt for shot in shots]
        # Each image draws its own noise, on the CPU so that any device gets the same.
        generators = [torch.Generator().manual_seed(shot.seed) for shot in shots]
        arguments = self._arguments | {"generator": generators}
        with ExitStack() as undo:
            scheduler = self._pipeline.scheduler
            # These always warn, and pytest may have replaced the filters since the batch began.
            for owner, name in ((scheduler, "set_timesteps"), (self._pipeline, "upcast_vae")):
                if hasattr(owner, name):
                    undo.enter_context(replaced(owner, name, quiet()(getattr(owner, name))))
            if "generator" in defaults_of(scheduler.step):
                # FLUX and SD3 pass none, which leaves a stochastic step to the global generator.
                step = partial(scheduler.step, generator=generators)
                undo.enter_context(replaced(scheduler, "step", step))
            if not encoded:
                if "negative_prompt" in arguments:
                    arguments["negative_prompt"] = [arguments["negative_prompt"]] * len(shots)
                # Only "np" has the same range in every pipeline.
                arrays = self._pipeline(prompt=prompts, output_type="np", **arguments).images
                return _to_images(torch.as_tensor(arrays))
            for name, tensor in encoded.items():
                arguments[name] = tensor.to(self._dtype) if tensor.is_floating_point() else tensor
            if "negative_prompt" in defaults_of(self._pipeline.__call__):
                arguments["negative_prompt"] = None
            # In mixed-precision training SD would cast the latents to a text encoder's dtype.
            for name in self._other_precision:
                undo.enter_context(replaced(self._pipeline, name, None))
            undo.enter_context(_guarded_decoding(self._pipeline))
            pixels = self._pipeline(output_type="pt", **arguments).images
            return _to_images(pixels.permute(0, 2, 3, 1))


@contextmanager
def _guarded_decoding(pipeline: Any) -> Iterator[None]:
    vae = pipeline.vae
    dtype, decode = vae.dtype, vae.decode

    def decode_in_slices(latents: torch.Tensor, **options: Any) -> tuple[torch.Tensor]:
        pixels = latents[0, 0].numel() * pipeline.vae_scale_factor**2
        size = max(1, (_DECODED_ON_CPU if latents.is_cpu else _DECODED_ON_GPU) // pixels)
        generators = options.get("generator")
        decoded = []
        try:
            for start in range(0, len(latents), size):
                if generators:
                    options["generator"] = generators[start : start + size]
                # In mixed-precision training the VAE's dtype is not the denoiser's.
                decoded.append(decode(latents[start : start + size].to(vae.dtype), **options)[0])
            return (torch.cat(decoded),)
        except torch.OutOfMemoryError as error:
            # SANA and PixArt swallow torch's error, then fail on an unbound variable.
            raise MemoryError(str(error)) from None

    try:
        with replaced(vae, "decode", decode_in_slices):
            yield
    finally:
        # SDXL decodes in float32, and an error would leave its VAE so.
        if vae.dtype != dtype:
            vae.to(dtype)


def _to_images(pixels: torch.Tensor) -> list[Image.Image | Rejected]:
    """From NHWC in [0, 1], rounding as diffusers does. Its cast would turn NaN into black."""
    pixels = pixels.float()
    finite = pixels.sum(dim=(1, 2, 3)).isfinite().tolist()
    arrays = (pixels * 255).round().to(torch.uint8).contiguous().cpu().numpy()
    return [
        Image.fromarray(array)
        if valid
        else Rejected("the model gave NaN pixels; if it ran in float16, set `dtype` to bfloat16")
        for array, valid in zip(arrays, finite, strict=True)
    ]
