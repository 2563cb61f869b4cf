"""The errors of a basin's simulated flow, and how much larger they are in new years."""

import numpy as np
from scipy.special import stdtrit

from thalweg.uq.flow_classes import fit_errors
from thalweg.uq.intervals import LEVEL
from thalweg.uq.residuals import BOUND, NORMAL_SCORES, Errors
from thalweg.uq.scores import coverage

SPIN_UP = 90  # days at the start of a record whose errors are not typical
WIDENINGS = np.arange(1, 2.01, 0.02)
NARROWINGS = np.arange(1, 0.79, -0.02)
MANY, MOST_FOR_FEW = 30, 3  # basins that need no allowance for their number, and the largest
MOST_POOLED = 500_000  # days of all basins together
NO_ERRORS = Errors(
    floor=1, slope=0, power=0, quantiles=[list(0 * NORMAL_SCORES)], persistent_share=0, memory=0
)


def errors_of(simulated: np.ndarray, observed: np.ndarray, widening: float = 1) -> Errors:
    """One basin's, from the years that it was fitted on."""
    observed = np.where(np.isnan(simulated), np.nan, observed).astype(float)
    observed[: min(SPIN_UP, np.count_nonzero(~np.isnan(observed)) // 4)] = np.nan
    errors = Errors.fit(np.nan_to_num(simulated).astype(float), observed)
    return _widened(errors, widening)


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


def pooled(simulated: np.ndarray, observed: np.ndarray) -> Errors:
    """Of basins (basin, time) whose flow the network never saw, each in its own unit. Low flows
    err otherwise than floods, so each class has its own distribution.

    A few basins are far off all the time, so the median basin is covered more often than all days
    together. The two are made to miss the level by the same amount."""
    rows = slice(MOST_POOLED // simulated.shape[1] + 1)
    q, flow = np.nan_to_num(simulated[rows]).astype(float), observed[rows].astype(float)
    errors = fit_errors(q.ravel(), flow.ravel(), q[-1, -1:])

    def narrowed(factor: float) -> Errors:
        rows = [np.interp(factor * NORMAL_SCORES, NORMAL_SCORES, row) for row in errors.quantiles]
        return errors.model_copy(update={"quantiles": np.array(rows).tolist()})

    def misfit(tried: Errors) -> float:
        bounds = tried.interval(q.ravel(), np.zeros(q.size)).reshape(2, *q.shape)
        covered = coverage(bounds[0], bounds[1], flow, axis=1)
        return abs((np.nanmean(covered) + np.nanmedian(covered)) / 2 - LEVEL)

    return _widened(min(map(narrowed, NARROWINGS), key=misfit), _for_few(len(simulated)))


def _for_few(basins: int) -> float:
    """Each basin errs in its own way throughout, so they are a sample of that size (Student)."""
    if basins >= MANY:
        return 1
    bound = stdtrit(max(basins - 1, 1), (1 + LEVEL) / 2) * np.sqrt(1 + 1 / basins)
    return float(min(bound / BOUND, MOST_FOR_FEW))


def _widened(errors: Errors, factor: float) -> Errors:
    return errors.model_copy(update={k: factor * getattr(errors, k) for k in ("floor", "slope")})


def in_unit(errors: Errors, unit: float) -> Errors:
    """For flows that are `unit` times as large."""
    sizes = {"floor": unit * errors.floor, "slope": unit ** (1 - errors.power) * errors.slope}
    return errors.model_copy(update=sizes | {"flows": [unit * flow for flow in errors.flows]})
