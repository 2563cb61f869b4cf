"""Which training dates a run gets. Run n of every model gets the same."""

import numpy as np

STREAM = 0  # keeps these random numbers apart from the others of one seed


def draw_dates(
    counts: np.ndarray, fraction: int, validation_share: float, seed: int, run: int
) -> tuple[np.ndarray, np.ndarray]:
    """Random dates that hold `fraction` percent of the observations, as those to fit and those
    to validate on. `counts` is the number of observations on each date."""
    order = np.random.default_rng([seed, STREAM, run]).permutation(len(counts))
    needed = int(np.searchsorted(100 * counts[order].cumsum(), fraction * counts.sum())) + 1
    dates = order[: max(needed, 2)]
    held_out = int(np.clip(round(validation_share * len(dates)), 1, len(dates) - 1))
    return dates[held_out:], dates[:held_out]
