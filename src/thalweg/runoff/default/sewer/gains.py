"""The gains of a sewer's terms: least squares that keeps them positive, and cross-validation of
which terms to have."""

import numpy as np
import scipy
from scipy.linalg import solve_triangular

MOST_FOLDS = 16
RESAMPLES = 500
DOUBT = 0.25  # the share of resamples won by the first structure, at which it is taken alone


def solve(products: np.ndarray, terms: list[int]) -> np.ndarray:
    """The gains of all terms, none negative and only `terms` above zero. `products` are the inner
    products of the terms and, last, the target."""
    sizes = np.sqrt(np.diag(products)[terms]) + 1e-150
    normal = products[np.ix_(terms, terms)] / np.outer(sizes, sizes) + 1e-9 * np.eye(len(terms))
    root = np.linalg.cholesky(normal)
    target = solve_triangular(root, products[terms, -1] / sizes, lower=True)
    gains = np.zeros(len(products) - 1)
    gains[terms] = scipy.optimize.nnls(root.T, target, maxiter=100 * len(terms))[0] / sizes
    return gains


def averaged(
    series: np.ndarray, prior: np.ndarray, starts: np.ndarray, structures: list[list[int]]
) -> np.ndarray:
    """The gains of the `structures`, each weighted by how often it predicts held-out stretches
    best when those are resampled. A tie goes to the earlier structure.

    `series` are the terms and, last, the target, and `prior` has more columns of them that are
    never held out. Stretches begin at some of the `starts`.
    """
    edges = [group[0] for group in np.array_split(starts, min(len(starts), MOST_FOLDS))]
    folds = np.array([part @ part.T for part in np.split(series, edges[1:], axis=1)])
    whole = folds.sum(axis=0) + prior @ prior.T

    def loss(fold: np.ndarray, terms: list[int]) -> float:
        error = np.r_[solve(whole - fold, terms), -1]
        return error @ fold @ error

    losses = np.array([[loss(fold, terms) for terms in structures] for fold in folds])
    draws = np.random.default_rng(0).dirichlet(np.ones(len(folds)), RESAMPLES)
    wins = np.bincount((draws @ losses).argmin(axis=1), minlength=len(structures)) / RESAMPLES
    if wins[0] >= DOUBT:
        return solve(whole, structures[0])
    return np.average([solve(whole, terms) for terms in structures[1:]], 0, wins[1:])
