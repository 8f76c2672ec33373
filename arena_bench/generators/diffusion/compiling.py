"""Compiles a denoiser block by block.

Equal blocks share one kernel, so this takes a fraction of the time of compiling the whole model.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from arena_bench.generators.diffusion.introspection import replaced

BACKEND = "inductor"
# Estimates, for deciding whether to compile.
_COMPILE_SECONDS = 60
_SHARE_SAVED = 0.2
# A UNet has blocks of more shapes than the 8 after which torch stops compiling a function.
_MOST_SHAPES = 128


def repays(images_left: int, seconds_an_image: float, timeout: float) -> bool:
    saved = images_left * seconds_an_image * _SHARE_SAVED
    return saved > _COMPILE_SECONDS and timeout > 10 * _COMPILE_SECONDS


class CompiledBlocks:
    def __init__(self, denoiser: Any, fixed_shapes: bool) -> None:
        """Without `fixed_shapes`, a size that is seen to change is compiled once for all values.

        A pipeline that encodes its own prompts may pad them only to the longest of each batch.
        """
        dynamic = False if fixed_shapes else None
        declared = getattr(denoiser, "_repeated_blocks", ())
        blocks = [
            module
            for module in denoiser.modules()
            if (name := type(module).__name__) in declared
            or name.endswith(("TransformerBlock", "ResnetBlock2D"))
        ]
        self._forwards = [
            (block, torch.compile(block.forward, backend=BACKEND, dynamic=dynamic))
            for block in blocks or [denoiser]
        ]

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Outside it the model is eager, so a ragged batch costs no new compilation."""
        with ExitStack() as undo:
            undo.enter_context(torch._dynamo.config.patch(recompile_limit=_MOST_SHAPES))
            for block, forward in self._forwards:
                undo.enter_context(replaced(block, "forward", forward))
            yield
