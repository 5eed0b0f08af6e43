"""Faster linear layers for float32 on x86 CPUs."""

import ctypes
import platform
from typing import Any

import torch

_USUAL_ROWS = 64


class _RepackedLinear(torch.nn.Module):
    """A linear layer with its weights laid out once for oneDNN, not again at every call."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, _USUAL_ROWS)
        self._bias = linear.bias

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


def repack_linear_layers(model: Any) -> None:
    if (
        (model.device.type, model.dtype) != ("cpu", torch.float32)
        or platform.machine().lower() not in ("x86_64", "amd64")
        or not hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    ):
        return
    # glibc keeps what other threads allocated, so the old weights would stay in memory too.
    trim = ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None
    for name in [name for name, it in model.named_modules() if type(it) is torch.nn.Linear]:
        model.set_submodule(name, _RepackedLinear(model.get_submodule(name)))
        if trim:
            trim(0)
