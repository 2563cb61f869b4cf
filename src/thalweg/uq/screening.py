"""Which readings not to trust, judged from those before them and from a model."""

import numpy as np

NEIGHBOURS = 2  # earlier readings that a spike must differ from, so that the one after it is kept


def jumps(errors: np.ndarray) -> np.ndarray:
    """How far each error lies from the nearest of the last ones. NaN where there is no reading."""
    seen, found = np.flatnonzero(~np.isnan(errors)), np.full(len(errors), np.nan)
    for back in range(1, NEIGHBOURS + 1):
        later = seen[back:]
        found[later] = np.fmin(found[later], np.abs(errors[later] - errors[seen[:-back]]))
    return found


def repeats(observed: np.ndarray, modelled: np.ndarray) -> np.ndarray:
    """For how many readings the value has not changed, and how far the model has at most moved
    meanwhile."""
    seen, found = np.flatnonzero(~np.isnan(observed + modelled)), np.zeros((2, len(observed)))
    is_new = np.diff(observed[seen], prepend=np.nan) != 0
    spell = is_new.cumsum() - 1
    first = np.flatnonzero(is_new)[spell]
    moved = np.abs(modelled[seen] - modelled[seen[first]])
    above_earlier = spell * (moved.max(initial=0) + 1)
    most = np.maximum.accumulate(moved + above_earlier) - above_earlier
    found[:, seen] = np.arange(len(seen)) - first + 1, most
    return found
