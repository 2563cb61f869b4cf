"""Integrates dq/dt = a₁q + a₂q² + a₃q³ + f(t), with f linear between the steps."""

import numpy as np

from thalweg.physics.compiled import compiled

MAX_STIFFNESS = 0.2  # the change of q's own rate that one sub-step may span
MAX_SUB_STEPS = 10_000


@compiled
def integrate(a: np.ndarray, forcing: np.ndarray, start: float) -> np.ndarray:
    """q at each step by Runge–Kutta 4, with `a` and `forcing` per step; NaN after a blow-up."""
    flow = np.full(len(forcing), np.nan)
    flow[0] = q = start
    for t in range(1, len(forcing)):
        f, slope = forcing[t - 1], forcing[t] - forcing[t - 1]
        done = 0.0
        while done < 1:
            k1 = _own_rate(a, q) + f + slope * done
            speed = abs(k1) + abs(slope)
            stiffness = (
                abs(a[0] + q * (2 * a[1] + 3 * a[2] * q))
                + (abs(a[1] + 3 * a[2] * q) * speed) ** (1 / 2)
                + (abs(a[2]) * speed**2) ** (1 / 3)
            )
            if not stiffness < MAX_STIFFNESS * MAX_SUB_STEPS:
                return flow
            h = min(MAX_STIFFNESS / (stiffness + 1e-12), 1 - done)
            k2 = _own_rate(a, q + h / 2 * k1) + f + slope * (done + h / 2)
            k3 = _own_rate(a, q + h / 2 * k2) + f + slope * (done + h / 2)
            k4 = _own_rate(a, q + h * k3) + f + slope * (done + h)
            q += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
            done += h
        flow[t] = q
    return flow


@compiled
def _own_rate(a: np.ndarray, q: float) -> float:
    return q * (a[0] + q * (a[1] + q * a[2]))
