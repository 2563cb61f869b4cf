"""How far off the modelled ice may be. No cast tells, so this is the same on every lake."""

import numpy as np

from thalweg.lake.casts import bracket

TIMING, THICKNESS = 6, 0.25  # standard deviations: in days, and of the logarithm
MEMORY = 90  # days
STREAM = 4  # keeps these random numbers apart from the others of one seed


def ice_samples(ice: np.ndarray, days: np.ndarray, count: int, seed: int) -> np.ndarray:
    """(sample, day) from `ice` (member, fold, day). Each sample takes one start and one fold, runs
    early or late by some days, and is thicker or thinner. Those errors change with the seasons."""
    rng, runs = np.random.default_rng([seed, STREAM]), ice.reshape(-1, len(days))
    seasons = np.arange(days[0], days[-1] + MEMORY + 1, MEMORY)
    before, onward = bracket(seasons, days)
    knots = rng.standard_normal((2, count, len(seasons)))
    blend = (1 - onward) * knots[..., before] + onward * knots[..., before + 1]
    late, thick = blend / np.hypot(1 - onward, onward)
    moved = [np.interp(days - TIMING * late[n], days, runs[n % len(runs)]) for n in range(count)]
    return moved * np.exp(THICKNESS * thick)
