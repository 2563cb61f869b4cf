"""The errors of a basin's simulated flow, and how much larger they are in new years."""

import numpy as np

from thalweg.uq.intervals import LEVEL
from thalweg.uq.residuals import Errors
from thalweg.uq.scores import coverage

SPIN_UP = 90  # days at the start of a record whose errors are not typical
WIDENINGS = np.arange(1, 2.01, 0.02)


def errors_of(simulated: np.ndarray, observed: np.ndarray, widening: float = 1) -> Errors:
    """One basin's, from the years that it was fitted on."""
    observed = np.where(np.isnan(simulated), np.nan, observed).astype(float)
    observed[: min(SPIN_UP, np.count_nonzero(~np.isnan(observed)) // 4)] = np.nan
    errors = Errors.fit(np.nan_to_num(simulated).astype(float), observed)
    return errors.model_copy(update={k: widening * getattr(errors, k) for k in ("floor", "slope")})


def find_widening(simulated: np.ndarray, observed: np.ndarray, withheld: np.ndarray) -> float:
    """The least factor on the training errors that covers the withheld flows (basin, time)."""
    covered = []
    for q, flow, held in zip(simulated, observed, withheld & ~np.isnan(observed), strict=True):
        if held.any():
            lower, upper = errors_of(q, np.where(held, np.nan, flow)).interval(q[held], 0 * q[held])
            below, above = (
                np.outer(WIDENINGS, lower - q[held]),
                np.outer(WIDENINGS, upper - q[held]),
            )
            covered.append(coverage(q[held] + below, q[held] + above, flow[held], axis=1))
    if not covered:
        return 1.0
    enough = np.median(covered, axis=0) >= LEVEL
    return float(WIDENINGS[enough.argmax() if enough.any() else -1])
