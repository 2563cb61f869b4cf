"""Every score, defined once.

An observation that is NaN is missing and is skipped. A prediction that is not finite is a failure
and is never skipped: it gives the worst score there is. Samples lie along the first axis.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from thalweg.core.durations import YEAR

Axis = int | tuple[int, ...] | None


def mse(predicted: ArrayLike, observed: ArrayLike, axis: Axis = None) -> np.ndarray:
    """mean((p − o)²)."""
    with np.errstate(over="ignore", invalid="ignore"):
        return mean_where_observed(np.square(np.subtract(predicted, observed)), observed, axis)


def rmse(predicted: ArrayLike, observed: ArrayLike, axis: Axis = None) -> np.ndarray:
    """√mean((p − o)²)."""
    return np.sqrt(mse(predicted, observed, axis))


def nse(predicted: ArrayLike, observed: ArrayLike, axis: int | None = None) -> np.ndarray:
    """1 − mean((p − o)²) / var(o) (Nash and Sutcliffe 1970)."""
    return 1 - mse(predicted, observed, axis) / np.nanvar(np.asarray(observed), axis=axis)


def kge(predicted: ArrayLike, observed: ArrayLike) -> float:
    """1 − √((r − 1)² + (σp/σo − 1)² + (μp/μo − 1)²) of one series (Gupta et al. 2009)."""
    seen = ~np.isnan(observed)
    p, o = np.asarray(predicted)[seen], np.asarray(observed)[seen]
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(p.std()):
            return -np.inf
    correlation = np.corrcoef(p, o)[0, 1] if p.std() > 0 else 0.0
    terms = np.array([correlation, p.std() / o.std(), p.mean() / o.mean()])
    return float(1 - np.linalg.norm(terms - 1))


def nse_log(predicted: np.ndarray, observed: np.ndarray) -> float:
    """The NSE of log(q + mean(o)/100), which weighs low flows (Pushpalatha et al. 2012)."""
    p, o = np.maximum(predicted, 0), np.maximum(observed, 0)
    offset = np.nanmean(o) / 100
    return float(nse(np.log(p + offset), np.log(o + offset)))


def volume_bias(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Σp / Σo − 1."""
    return float(mean_where_observed(predicted, observed) / np.nanmean(observed) - 1)


def peak_bias(predicted: np.ndarray, observed: np.ndarray, times: pd.DatetimeIndex) -> float:
    """The mean of the predicted annual maxima over that of the observed, minus 1. Calendar years
    that are less than half observed are left out. Less than a year of observations is one block."""
    seen, steps_a_year = ~np.isnan(observed), YEAR / (times[1] - times[0])
    flows = pd.DataFrame({"p": np.where(np.isnan(predicted), np.inf, predicted), "o": observed})
    years = flows[seen].groupby(times.year[seen])
    peaks = years.max()[years.size() >= steps_a_year / 2]
    whole = peaks.empty or seen.sum() < steps_a_year
    mean = flows[seen].max() if whole else peaks.mean()
    return float(mean["p"] / mean["o"] - 1)


def coverage(
    lower: ArrayLike, upper: ArrayLike, observed: ArrayLike, axis: Axis = None
) -> np.ndarray:
    """The share of observations inside their interval."""
    finite = np.isfinite(lower) & np.isfinite(upper)
    inside = finite & np.less_equal(lower, observed) & np.less_equal(observed, upper)
    return mean_where_observed(inside, observed, axis)


def crps(samples: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """E|X − o| − E|X − X′| / 2 for each observation (Gneiting and Raftery 2007)."""
    count = len(samples)
    # Over sorted samples the second term is a weighted sum, so no pairs are formed.
    weights = (2 * np.arange(count) + 1 - count) / count**2
    with np.errstate(invalid="ignore"):
        spread = np.einsum("s,s...->...", weights, np.sort(samples, axis=0))
        score = np.abs(samples - observed).mean(axis=0) - spread
    return np.where(np.isnan(score) & ~np.isnan(observed), np.inf, score)


def mean_where_observed(losses: ArrayLike, observed: ArrayLike, axis: Axis = None) -> np.ndarray:
    """The mean of `losses` where there is an observation; a NaN there counts as infinite."""
    losses, seen = np.broadcast_arrays(losses, ~np.isnan(observed))
    return np.asarray(np.where(np.isnan(losses), np.inf, losses).mean(axis=axis, where=seen))
