"""Intervals from samples, and how well they are calibrated."""

import numpy as np
from scipy.special import ndtri

from thalweg.uq.scores import coverage

LEVEL = 0.95


def interval(samples: np.ndarray, level: float = LEVEL) -> np.ndarray:
    """The lower and upper bound of the central interval, from samples along the first axis.

    Weibull's positions, k/(n + 1), make the interval hold a further sample with probability
    `level`. NumPy's default would turn 95% into 93% with a hundred samples.
    """
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")


def gaussian_calibration(
    mean: np.ndarray, deviation: np.ndarray, observed: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """The share of observations inside the Gaussian's central interval of each level."""
    widths = ndtri((1 + levels) / 2)
    return np.array(
        [coverage(mean - w * deviation, mean + w * deviation, observed) for w in widths]
    )
