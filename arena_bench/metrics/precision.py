"""Keeps scores in true float32, whatever a model under test has switched on.

torch's precision flags belong to the process, and the model renders on another thread. So they
are only read here, and all that is changed belongs to the scoring thread.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# All that the metrics call and that a flag can turn into TF32 or bfloat16.
_PRODUCTS = {
    torch.conv2d,
    torch.matmul,
    torch.bmm,
    torch.Tensor.matmul,
    torch.Tensor.__matmul__,
    functional.linear,
    functional.scaled_dot_product_attention,
    functional.multi_head_attention_forward,
}
_FULL = ("ieee", "none")


class ConvolutionsAsProducts(TorchFunctionMode):
    """cuDNN convolves in TF32 by default, while a matrix product is float32 by default.

    Convolving in float64 would do too, but most GPUs are 32 to 64 times slower in that.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return (_conv2d if func is torch.conv2d else func)(*args, **kwargs or {})


def _conv2d(
    pixels: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: tuple[int, int] = (1, 1),
    padding: tuple[int, int] = (0, 0),
    dilation: tuple[int, int] = (1, 1),
    groups: int = 1,
) -> torch.Tensor:
    assert (dilation, groups) == ((1, 1), 1), "no metric's network has such a layer"
    padded = functional.pad(pixels, (padding[1], padding[1], padding[0], padding[0]))
    windows = padded.unfold(2, weight.shape[2], stride[0]).unfold(3, weight.shape[3], stride[1])
    rows = windows.permute(0, 2, 3, 1, 4, 5).flatten(3)
    return functional.linear(rows, weight.flatten(1), bias).permute(0, 3, 1, 2)


class _ExactProducts(TorchFunctionMode):
    """While a flag lowers float32, products are taken in float64, which no flag reaches."""

    def __init__(self, flags: list[Any]) -> None:
        super().__init__()
        self._flags = flags

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func not in _PRODUCTS:
            return func(*args, **kwargs)
        if not self._lowered():
            result = func(*args, **kwargs)
            # The model may have set a flag meanwhile.
            if not self._lowered():
                return result
        wide = {name: _as(torch.float64, value) for name, value in kwargs.items()}
        return _as(torch.float32, func(*_as(torch.float64, args), **wide))

    def _lowered(self) -> bool:
        return any(flag.fp32_precision not in _FULL for flag in self._flags)


def _as(dtype: torch.dtype, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_as(dtype, item) for item in value)
    if isinstance(value, torch.Tensor) and value.is_floating_point():
        return value.to(dtype)
    return value


@contextmanager
def full_precision(device: str) -> Iterator[None]:
    """No TF32, bfloat16, autocast or gradients inside, and no change for any other thread."""
    kind = torch.device(device).type
    backends: Any = torch.backends
    flags = {"cuda": [backends.cuda.matmul], "cpu": [backends.mkldnn.matmul, backends.mkldnn.conv]}
    with (
        torch.inference_mode(),
        torch.autocast(kind, enabled=False),
        _ExactProducts(flags.get(kind, [])),
        # The last to be entered sees a call first.
        ConvolutionsAsProducts() if kind == "cuda" else nullcontext(),
    ):
        yield
