"""A memory that keeps a share of itself each step. SciPy's filters take a second to import."""

import numpy as np

from thalweg.physics.compiled import compiled


@compiled
def faded(added: np.ndarray, kept: float, before: float) -> np.ndarray:
    """(series, time): y[t] = kept·y[t − 1] + added[t]."""
    sums = np.empty(added.shape)
    for series in range(len(added)):
        last = before
        for t in range(added.shape[1]):
            last = sums[series, t] = kept * last + added[series, t]
    return sums
