"""Compiles the physics, with a cache that follows all of it."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

SOURCES = sorted(Path(__file__).parent.glob("*.py"))
DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, SOURCES))).hexdigest()[:12]


def compiled(function: Callable, **options: Any) -> Any:
    """Numba watches a function's own file alone, and not the code that it calls. It names the
    cache after the function, so the name is given the digest of the whole folder."""
    function.__qualname__ += f"_{DIGEST}"
    return njit(cache=True, error_model="numpy", **options)(function)


def vectorised(function: Callable) -> Any:
    """For loops over lanes, which hold finite numbers only."""
    return compiled(function, fastmath={"contract", "arcp", "nsz", "nnan", "ninf"})


inlined = njit(inline="always", error_model="numpy")
