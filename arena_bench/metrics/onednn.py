"""Linear layers on a CPU, which are nine tenths of a transformer's time there."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def onednn_linear_layers(device: str) -> AbstractContextManager[object]:
    """torch gives them to MKL, with which clip and dino took 1.5 times as long on an AMD EPYC.

    Only this thread is affected.
    """
    return _OneDnn() if device == "cpu" and torch.backends.mkldnn.is_available() else nullcontext()


class _OneDnn(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and args[0].dtype == torch.float32:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})
