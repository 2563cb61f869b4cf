"""Where networks run. It acts like another seed, and is in no recipe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from thalweg.core.errors import InputError


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """Within the block, every tensor is made on "cpu" or "cuda", and stays there."""
    if name == "cpu":
        yield
        return
    if name != "cuda":
        raise InputError(f"the device must be cpu or cuda, not {name!r}")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # or cuBLAS is not deterministic
    import torch  # slow to import

    if not torch.cuda.is_available():
        cause = "no GPU is visible" if torch.version.cuda else "this torch was built without CUDA"
        raise InputError(f"the device cuda was asked for, but {cause}")
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        with torch.device(name):
            yield
    finally:
        torch.use_deterministic_algorithms(was_deterministic)
