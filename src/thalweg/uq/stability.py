"""How often temperature profiles break the law that density does not fall with depth."""

import numpy as np

from thalweg.physics.density import density_anomaly

TOLERANCE = 0.01  # kg/m³: the 1e-5 that the authors' code applies to specific gravity
STRICT_TOLERANCE = 1e-5  # kg/m³, as their paper states it


def inconsistency(temperature: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """The share of steps down (..., time, depth) at which density falls by over `tolerance`."""
    stable = np.diff(density_anomaly(temperature.astype(float)), axis=-1) >= -tolerance
    return 1 - stable.mean(axis=(-2, -1))
