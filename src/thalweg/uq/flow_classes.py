"""The errors to expect of a fitted equation in new years, by class of flow."""

import numpy as np
from scipy.special import ndtr

from thalweg.uq.residuals import NORMAL_SCORES, Errors

CENTRES = [0.02, 0.15, 0.4, 0.7, 0.9, 0.97, 0.99, 0.998]  # of classes, as quantiles of the flow
# The number of independent errors with which a class counts as much as all flows together:
FOR_SIZE = 3
FOR_SHAPE = 15
UNSEEN, FEW = 0.6, 5  # a class's widening for no independent errors, and the number that halves it
KEPT_EXCESS = 0.5  # of the held-out errors' excess, once the last third is fitted too
GLITCH = 20  # times the usual error: a larger one adds no more to the size of its class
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
    widening = (1 + KEPT_EXCESS * excess) * (1 + UNSEEN / (1 + counts[:, None] / FEW))
    median = np.median(rows, axis=1, keepdims=True)
    rows = median + widening * (rows - median)
    return pooled.model_copy(update={"flows": centres.tolist(), "quantiles": rows.tolist()})


def settled(observed: np.ndarray, simulated: np.ndarray, unknown_start: np.ndarray) -> np.ndarray:
    """Without the flows, at most half, whose error is mostly that of the unknown start. Intervals
    allow for that separately. Floods are judged by their own scale, and a dry bed tells nothing."""
    scale, flowing = Errors.fit(simulated, observed).scale(simulated), np.abs(observed) > 0
    error, start = np.abs(observed - simulated) / scale, unknown_start / scale
    limit = max(np.median(error[flowing]), np.median(start[flowing]))
    return np.where(start <= limit, observed, np.nan)


def _quantiles(z: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(class, score). A class with few errors takes their size and shape from all the classes."""
    squares = z.clip(-GLITCH, GLITCH) ** 2 + TINY
    own = weights @ squares / weights.sum(axis=1)
    sizes = np.sqrt(_shrunk(own, squares.mean(), counts, FOR_SIZE))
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
