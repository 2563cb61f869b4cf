"""When each year's longest spell of stratification or of ice begins and ends."""

import numpy as np
import pandas as pd

from thalweg.uq.intervals import interval

BOUNDS = ("", "_lower", "_upper")
# In a small part of a year, a mild winter week would pass for its summer.
PART_OF_A_YEAR, BRIEF = 120, 30  # days


def bounded(estimate: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """The estimate, and its lower and upper bound. A threshold or a maximum can put the estimate
    beyond nearly all samples, and the interval is then stretched to hold it."""
    lower, upper = interval(samples)
    return np.stack([estimate, np.fmin(lower, estimate), np.fmax(upper, estimate)])


def spells(
    holds: np.ndarray, days: pd.DatetimeIndex, year: np.ndarray, names: tuple[str, str]
) -> pd.DataFrame:
    """The first and last day, with their intervals, for each `year` (of each day) that has a
    spell. `holds` is (1 + sample, day), with the estimate first. A date is blank if the spell
    goes on beyond the record or the year."""
    goes_on, rows = np.r_[True, holds[0], True], {}
    for number in np.unique(year):
        within = np.flatnonzero(year == number)
        if not holds[0, within].any():
            continue
        found = within[0] + np.array([_longest(row) for row in holds[:, within] if row.any()])
        first, last = found[0]
        is_cut = goes_on[first], goes_on[last + 2]
        if len(within) < PART_OF_A_YEAR and last - first < BRIEF and not any(is_cut):
            continue
        dates = bounded(found[0], found).round().astype(int).T
        rows[number] = [
            pd.NaT if cut else days[day]
            for cut, three in zip(is_cut, dates, strict=True)
            for day in three
        ]
    columns = [name + bound for name in names for bound in BOUNDS]
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, dtype=int, name="year"), columns)
    return table.astype("datetime64[ns]")


def _longest(holds: np.ndarray) -> tuple[int, int]:
    starts, stops = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).T
    longest = np.argmax(stops - starts)
    return starts[longest], stops[longest] - 1
