"""Keeps scores in true float32, whatever a model under test has switched on.

torch's precision flags belong to the process, and the model renders on another thread. So they
are only read here, and all that is changed belongs to the scoring thread.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


class ExactConvolutions(TorchFunctionMode):
    """cuDNN uses TF32 by default, but takes the choice as an argument too."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return (_conv2d if func is torch.conv2d else func)(*args, **kwargs or {})


class _ExactProducts(TorchFunctionMode):
    """While a flag lowers float32, products are taken in float64, which no flag reaches."""

    def __init__(self, flags: list[Any], products: set[Any]) -> None:
        super().__init__()
        self._flags, self._products = flags, products

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func not in self._products:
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


def _conv2d(
    input: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: int | tuple[int, int] = 1,
    padding: int | tuple[int, int] = 0,
    dilation: int | tuple[int, int] = 1,
    groups: int = 1,
) -> torch.Tensor:
    geometry = ((one, one) if isinstance(one, int) else one for one in (stride, padding, dilation))
    result: torch.Tensor = torch.ops.aten._convolution(
        input,
        weight,
        bias,
        *geometry,
        transposed=False,
        output_padding=(0, 0),
        groups=groups,
        benchmark=False,
        deterministic=False,
        cudnn_enabled=True,
        allow_tf32=False,
    )
    return result


@contextmanager
def full_precision(device: str) -> Iterator[None]:
    """No TF32, bfloat16, autocast or gradients inside, and no change for any other thread."""
    kind = torch.device(device).type
    backends: Any = torch.backends
    with torch.inference_mode(), torch.autocast(kind, enabled=False):
        if kind == "cuda":
            products = _ExactProducts([backends.cuda.matmul], _PRODUCTS - {torch.conv2d})
            with ExactConvolutions(), products:
                yield
        else:
            flags = [backends.mkldnn.matmul, backends.mkldnn.conv] if kind == "cpu" else []
            with _ExactProducts(flags, _PRODUCTS):
                yield
