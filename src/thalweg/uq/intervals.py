"""Intervals from samples, and how well they are calibrated."""

import numpy as np
from scipy.special import ndtri

from thalweg.uq.scores import coverage

LEVEL = 0.95
LEVELS = np.linspace(0.05, 0.95, 19).round(2)


def interval(samples: np.ndarray, level: float = LEVEL) -> np.ndarray:
    """The lower and upper bound of the central interval, from samples along the first axis.

    Weibull's positions, k/(n + 1), make the interval hold a further sample with probability
    `level`. NumPy's default would turn 95% into 93% with a hundred samples.
    """
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")


def calibration(samples: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The share of observations inside the samples' central interval of each of the `LEVELS`.

    An observation's rank among the samples places it in a span of probability, which is wider
    where it equals some, as in a dry stream. It counts by the share of that span that is inside
    (Czado et al. 2009). One with a sample that is not finite is never inside.
    """
    seen = ~np.isnan(observed)
    low = (samples < observed).sum(axis=0)[seen] / (len(samples) + 1)
    high = ((samples <= observed).sum(axis=0)[seen] + 1) / (len(samples) + 1)
    half = LEVELS[:, None] / 2
    inside = (np.minimum(high, 0.5 + half) - np.maximum(low, 0.5 - half)).clip(0) / (high - low)
    return inside @ np.isfinite(samples).all(axis=0)[seen] / (seen.sum() or np.nan)


def gaussian_calibration(
    mean: np.ndarray, deviation: np.ndarray, observed: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """The share of observations inside the Gaussian's central interval of each level."""
    widths = ndtri((1 + levels) / 2)
    return np.array(
        [coverage(mean - w * deviation, mean + w * deviation, observed) for w in widths]
    )
