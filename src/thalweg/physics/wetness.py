"""How wet the ground around a sewer is, and the snow that lies on it."""

import numpy as np

from thalweg.physics.compiled import compiled


@compiled
def wetness(
    water: np.ndarray, demand: np.ndarray, step: float, start: float, capacity: float
) -> tuple[np.ndarray, float]:
    """Solves C·dx/dt = W·(1 − x) − E·x exactly, for `water` W and `demand` E in mm/day that are
    constant within a step. Gives the mean of x in each step, and its last value."""
    means, x = np.empty(len(water)), start
    for i in range(len(water)):
        total = water[i] + demand[i] + 1e-12
        balance, turnover = water[i] / total, total * step / capacity
        closed = -np.expm1(-turnover)
        means[i] = balance + (x - balance) * closed / turnover
        x += (balance - x) * closed
    return means, x


@compiled
def thaw(
    rain: np.ndarray, air: np.ndarray, step: float, pack: float, melt_factor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rain plus melt in mm/day, and the snow in mm, of one pack that freezes and melts at 0 °C."""
    water, packs = np.empty(len(rain)), np.empty(len(rain))
    for i in range(len(rain)):
        liquid = rain[i] if air[i] > 0 else 0.0
        pack += (rain[i] - liquid) * step
        melt = min(pack, melt_factor * max(air[i], 0.0) * step)
        pack -= melt
        water[i], packs[i] = liquid + melt / step, pack
    return water, packs
