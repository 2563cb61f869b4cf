"""The errors to expect of a fitted equation in new years, by class of flow."""

import numpy as np
from scipy.special import ndtr

from thalweg.uq.residuals import NORMAL_SCORES, Errors

CENTRES = [0.02, 0.15, 0.4, 0.7, 0.9, 0.97, 0.995]  # of the classes, as quantiles of the flow
# The number of independent errors with which a class counts as much as all flows together:
FOR_SIZE = 3
FOR_SHAPE = 15
UNSEEN = 6  # intervals from n independent errors are 1 + UNSEEN/n times too narrow
KEPT_EXCESS = 2 / 3  # of the held-out errors' excess, once the last third is fitted too
MAX_WIDENING = 3
TINY = 1e-12


def fit_errors(simulated: np.ndarray, observed: np.ndarray, held_out: np.ndarray) -> Errors:
    """`held_out` simulates the last steps without having been fitted to them."""
    pooled = Errors.fit(simulated, observed)
    steps = np.flatnonzero(~np.isnan(observed))
    q = simulated[steps]
    z = (observed[steps] - q) / pooled.scale(q)
    centres = np.quantile(q, CENTRES)
    centres = centres[np.unique(np.log(pooled.scale(centres)), return_index=True)[1]]
    centres = centres[pooled.classes(q, centres).any(axis=1)]
    weights = pooled.classes(q, centres)
    counts = np.array([_independent(pooled, steps, each) for each in weights])
    rows = _quantiles(z, weights, counts)

    late = slice(len(simulated) - len(held_out), None)
    excess = _excess(pooled, simulated[late], held_out, observed[late])
    few = UNSEEN / _independent(pooled, steps, np.ones(len(steps)))
    widening = min((1 + KEPT_EXCESS * excess) * (1 + few), MAX_WIDENING)
    median = np.median(rows, axis=1, keepdims=True)
    rows = median + widening * (rows - median)
    return pooled.model_copy(update={"flows": centres.tolist(), "quantiles": rows.tolist()})


def _quantiles(z: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(class, score). A class with few errors takes their size and shape from all the classes."""
    size = np.abs(z) + TINY
    sizes = _shrunk(weights @ size / weights.sum(axis=1), size.mean(), counts, FOR_SIZE)
    alike = z / (sizes @ weights)
    order = alike.argsort()

    def weighted(weight: np.ndarray) -> np.ndarray:
        kept = order[weight[order] > 0]
        below = weight[kept].cumsum() - weight[kept] / 2
        return np.interp(ndtr(NORMAL_SCORES), below / weight.sum(), alike[kept])

    own = np.array([weighted(each) for each in weights])
    return sizes[:, None] * _shrunk(own, weighted(np.ones(len(z))), counts[:, None], FOR_SHAPE)


def _shrunk(own: np.ndarray, usual: np.ndarray, count: np.ndarray, worth: float) -> np.ndarray:
    return (count * own + worth * usual) / (count + worth)


def _independent(errors: Errors, steps: np.ndarray, weight: np.ndarray) -> float:
    """How many independent errors the weighted steps are worth, given that errors persist."""
    spell = round((1 + errors.memory) / (1 - errors.memory))
    together, alone = np.square(np.bincount(steps // spell, weight)).sum(), weight @ weight
    share = errors.persistent_share
    return weight.sum() ** 2 / (share * together + (1 - share) * alone)


def _excess(
    errors: Errors, fitted: np.ndarray, held_out: np.ndarray, observed: np.ndarray
) -> float:
    """By what share the errors are larger where the equation has not seen the flow."""
    seen = ~np.isnan(observed) & np.isfinite(held_out)
    small, large = (
        (np.abs(observed - q) / errors.scale(fitted))[seen].sum() for q in (fitted, held_out)
    )
    return float(np.clip(large / (small + TINY) - 1, 0, 1))
