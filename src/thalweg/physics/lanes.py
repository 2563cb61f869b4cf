"""Many parameter sets at once, in the lanes of the processor's vector instructions.

Numba vectorises a loop over lanes if their number is known when it compiles, and if nothing in
the loop calls the C library. So values travel as a record of fixed-size arrays, and exp and log
are written out. Both are good to about 1e-12.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from thalweg.physics.compiled import inlined

LOG_2 = math.log(2)
MANTISSA_BITS, EXPONENT_BIAS = 52, 1023
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # of √½, from which a mantissa is counted


def record(values: Mapping[str, Any], width: int) -> Any:
    """Each of the `values`, a number or one per lane, under its name."""
    table = np.empty((len(values), width))
    for row, value in zip(table, values.values(), strict=True):
        row[:] = value
    return table.reshape(-1).view(_layout(tuple(values), width))[0]


@cache
def _layout(names: tuple[str, ...], width: int) -> np.dtype:
    return np.dtype([(name, float, (width,)) for name in names])


@inlined
def exp(x: float) -> float:
    """2ᵏ times the Taylor series of what remains."""
    x = max(x, -700.0)
    k = math.floor(x / LOG_2 + 0.5)
    r = x - k * LOG_2
    tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))))
    return series * np.int64((np.int64(k) + EXPONENT_BIAS) << MANTISSA_BITS).view(np.float64)  # type: ignore[return-value]


@inlined
def log(x: float) -> float:
    """k·log 2, plus the series of 2·atanh for the mantissa."""
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF_BITS) >> MANTISSA_BITS
    mantissa = np.int64(bits - (k << MANTISSA_BITS)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * (1 / 11 + z / 13)))))
    return k * LOG_2 + 2 * s * series


@inlined
def power(x: float, exponent: float) -> float:
    return exp(exponent * log(x + 1e-300))
