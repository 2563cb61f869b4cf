"""A stand-in for CUDA on the CPU. It knows nothing of kernels or precision, but refuses what a GPU
would: its tensors beside the host's, or as NumPy arrays without a copy."""

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._pytree import tree_leaves

CROSSING = {"to", "copy_", "__getitem__", "__get__", "__set__"}  # may mix devices on CUDA too


class OnGpu(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name == "__array__" or (name == "numpy" and not kwargs.get("force")):
            raise TypeError("cannot convert a GPU tensor to NumPy")
        operands = (args[0], args[2]) if name == "__setitem__" else (args, kwargs)
        if name not in CROSSING and any(map(_on_host, tree_leaves(operands))):
            raise RuntimeError(f"{name} was given tensors on two devices")
        return super().__torch_function__(function, types, args, kwargs)


class PretendGpu(TorchFunctionMode):
    """Like `torch.device("cuda")` as a context."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        moved = function in _device_constructors() or function is torch.Tensor.to
        return result.as_subclass(OnGpu) if moved else result


def _on_host(value):
    return (
        isinstance(value, torch.Tensor | np.ndarray)
        and not isinstance(value, OnGpu)
        and value.ndim > 0
    )
