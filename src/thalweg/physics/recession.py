"""The recession laws of saved models that have no exact solution: dq/dt = g(q)·(u − q), where
with r = q / mean flow

power        g = a·(r + 0.01)ⁿ
exponential  g = a·exp(n·r)
"""

import math

import numpy as np

from thalweg.physics.compiled import compiled

LAWS = ("power", "exponential")
POWER, EXPONENTIAL = range(len(LAWS))
TRICKLE = 0.01  # of the mean flow; lets a dry stream start to flow under the power law
MAX_CHANGE = 0.15  # of log g within a sub-step
MAX_EXPONENT = 30.0  # here g is as good as instant, and far from overflowing


@compiled
def route(
    inflow: np.ndarray, start: float, law: int, a: float, n: float
) -> tuple[np.ndarray, float]:
    """The mean of r over each step, and its last value. The inflow is in units of the mean flow,
    and `a` is per step.

    Each sub-step is exact for the g of its midpoint, so no step size is unstable.
    """
    flow = np.empty_like(inflow)
    r = start
    for t, u in enumerate(inflow):
        left, total = 1.0, 0.0
        while left > 0:
            g, growth = _rate(r, law, a, n)
            change = growth * (u - r)  # of log g, if r went all the way to u
            h = left
            if (abs(change) - MAX_CHANGE) * g * left > MAX_CHANGE:
                h = MAX_CHANGE / (g * (abs(change) - MAX_CHANGE))
            g *= 1 + change * g * h / (2 + g * h)
            gap = (r - u) * -math.expm1(-g * h)
            total += u * h + gap / g
            r = max(r - gap, 0.0)
            left -= h
        flow[t] = total
    return np.maximum(flow, 0.0), r


@compiled
def _rate(r: float, law: int, a: float, n: float) -> tuple[float, float]:
    """g and the derivative of its logarithm."""
    if law == POWER:
        return a * (r + TRICKLE) ** n, n / (r + TRICKLE)
    if n * r > MAX_EXPONENT:
        return a * math.exp(MAX_EXPONENT), 1 / r
    return a * math.exp(n * r), n
