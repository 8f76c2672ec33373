"""A loaded pipeline, tuned for its device as the run goes on."""

import copy
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from PIL import Image

from arena_bench.devices import is_out_of_memory
from arena_bench.generators.base import Rejected
from arena_bench.generators.diffusion import compiling
from arena_bench.generators.diffusion.batch_sizes import BatchSizer
from arena_bench.generators.diffusion.calling import Caller
from arena_bench.generators.diffusion.effects import check_effects
from arena_bench.generators.diffusion.embeddings import Tensors
from arena_bench.generators.diffusion.failures import summary_of
from arena_bench.generators.diffusion.families import Family
from arena_bench.generators.diffusion.introspection import defaults_of
from arena_bench.generators.diffusion.modules import denoiser_of, is_offloaded, modules_of
from arena_bench.generators.diffusion.sampling import choose_scheduler, sampling_for
from arena_bench.generators.diffusion.upcoming import UpcomingShots
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

# The metrics share the device.
_SHARE_OF_FREE_MEMORY = 0.7


class Renderer:
    def __init__(self, pipeline: Any, family: Family, settings: Settings, borrowed: bool) -> None:
        self._settings = settings
        self._pipeline = pipeline = _private_view(pipeline, settings)
        self._denoiser = denoiser_of(pipeline)
        self._device = pipeline._execution_device
        self._offloaded = is_offloaded(pipeline)
        sampling = sampling_for(pipeline, family, settings)
        self.notes = sampling.notes
        if settings.offload != "none" and not self._offloaded:
            where = "a pipeline that is already loaded" if borrowed else "the CPU"
            self.notes.append(f"`offload` has no effect on {where}.")
        self.sizer = BatchSizer(settings, self._device.type, sampling.pixels, self._fits_double)
        self._call = Caller(pipeline, family, sampling.arguments)
        called = defaults_of(pipeline.__call__) | sampling.arguments
        self._in_effect = {
            "steps": str(called.get("num_inference_steps")),
            "guidance": str(called.get(family.guidance_argument)),
        }
        self.upcoming = UpcomingShots()
        self._blocks: compiling.CompiledBlocks | None = None
        self._compiled_size: int | None = None
        self._compile_failure: str | None = None
        self._channels_last = self._device.type != "mps" and not self._offloaded
        with ExitStack() as undo:
            for module in modules_of(pipeline).values():
                for layer in module.modules():
                    undo.callback(setattr, layer, "training", layer.training)
                    layer.training = False
                    if self._channels_last and isinstance(layer, torch.nn.Conv2d):
                        _use_channels_last(layer.weight, undo if borrowed else None)
            if not family.is_known:
                check_effects(pipeline, family, sampling.arguments)
            self._undo = undo.pop_all()

    def render(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        encoded = self._call.encode(shots, self.upcoming.prompts_after(shots))
        # Timed from here, or the batch that encodes a new wave's prompts would seem slow.
        if self._device.type == "cuda":
            torch.cuda.current_stream(self._device).synchronize()
        started = time.perf_counter()
        compiled_before = self._compiled_size, self._compile_failure
        images = self._render_compiled(shots, encoded) if self._should_compile(len(shots)) else None
        images = images or self._call(shots, encoded)
        if compiled_before == (self._compiled_size, self._compile_failure):
            self.sizer.record(len(shots), time.perf_counter() - started)
        self.upcoming.pass_by(shots)
        return images

    def runtime(self) -> dict[str, str]:
        compiled = "yes" if self._compiled_size else "no"
        described = {
            "pipeline": type(self._pipeline).__name__,
            "scheduler": type(self._pipeline.scheduler).__name__,
            **self._in_effect,
            "device": str(self._device),
            "dtype": str(self._denoiser.dtype).removeprefix("torch."),
            "offload": self._settings.offload if self._offloaded else "none",
            "batch_size": str(self.sizer.size),
            "channels_last": "yes" if self._channels_last else "no",
            "compiled": f"failed ({self._compile_failure})" if self._compile_failure else compiled,
        }
        if self._device.type == "cuda":
            described["device_name"] = torch.cuda.get_device_name(self._device)
        return described

    def close(self) -> None:
        self._undo.close()

    def _render_compiled(
        self, shots: Sequence[Shot], encoded: Tensors
    ) -> list[Image.Image | Rejected] | None:
        try:
            self._blocks = self._blocks or compiling.CompiledBlocks(
                self._denoiser, fixed_shapes=bool(encoded)
            )
            with self._blocks.installed():
                images = self._call(shots, encoded)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            self._compile_failure = summary_of(error)
            return None
        self._compiled_size = len(shots)
        return images

    def _should_compile(self, images: int) -> bool:
        if self._compile_failure or self.sizer.searching or images != self.sizer.size:
            return False
        if self._settings.compile is not None:
            return self._settings.compile
        if self._device.type != "cuda" or self._offloaded:
            return False
        return images == self._compiled_size or compiling.repays(
            self.upcoming.images_left, self.sizer.seconds_an_image or 0, self._settings.timeout
        )

    def _fits_double(self) -> bool:
        """The peak is the process's, which errs towards small batches and needs no reset."""
        held = torch.cuda.memory_allocated(self._device)
        working = torch.cuda.max_memory_allocated(self._device) - held
        free = torch.cuda.mem_get_info(self._device)[0] + torch.cuda.memory_reserved(self._device)
        return 2 * working < _SHARE_OF_FREE_MEMORY * (free - held)


def _use_channels_last(weight: torch.Tensor, undo: ExitStack | None) -> None:
    if undo:
        # The very tensor goes back: an optimizer may hold views of it.
        undo.callback(setattr, weight, "data", weight.data)
    weight.data = weight.data.to(memory_format=torch.channels_last)


def _private_view(pipeline: Any, settings: Settings) -> Any:
    """The same models, under a pipeline object that can be changed freely."""
    view = copy.copy(pipeline)
    view.scheduler = choose_scheduler(pipeline.scheduler, settings)
    for censor in ("safety_checker", "watermark", "watermarker"):
        if hasattr(view, censor):
            setattr(view, censor, None)
    view.set_progress_bar_config(disable=True)
    if hooks := getattr(pipeline, "_all_hooks", None):
        # After each call diffusers would replace the owner's offload hooks with new ones.
        view.maybe_free_model_hooks = lambda: [hook.offload() for hook in hooks]
    return view
