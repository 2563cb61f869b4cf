"""What the casts up to an issue tell of the default's errors, and of how large they are.

Kalman's filter follows the errors. Its own earlier forecasts show by what factor its spread must
grow or shrink at each lead. It starts anew every year, from the casts of the year before, so the
length of a record changes nothing.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtr

from thalweg.lake.casts import Casts
from thalweg.lake.default.model import conditions
from thalweg.lake.default.noise import Noise
from thalweg.physics import kalman
from thalweg.uq import screening
from thalweg.uq.intervals import LEVEL
from thalweg.uq.residuals import BOUND

YEAR = 365  # days
REMEMBERED = 2 * YEAR  # at most
STUCK = 4, 0.7  # readings that are the same, while the model moves by so many °C
CHECKED_LEADS = [1, 4, 14]  # days
ADAPTING, USUAL_WORTH = 120, 12  # days, and casts: how earlier forecasts scale the spread
FACTORS = np.geomspace(0.4, 3, 25)
USUALLY_INSIDE = 2 * ndtr(BOUND * FACTORS) - 1


class Known(NamedTuple):
    """At an issue: the errors' `mean` and `covariance`, the `factors` on their size at the
    `CHECKED_LEADS`, and the days since the last cast."""

    mean: np.ndarray
    covariance: np.ndarray
    factors: np.ndarray
    age: float

    def scale(self, leads: np.ndarray) -> np.ndarray:
        return np.interp(np.log(self.age + leads), np.log(CHECKED_LEADS), self.factors)


class Filter:
    """Takes casts in the order of their days."""

    def __init__(self, process: kalman.Process) -> None:
        self.process, self.days = process, [-np.inf]
        self.states = [(np.zeros((1, len(process.memory))), process.covariance)]
        self.inside, self.count = np.zeros((len(CHECKED_LEADS), len(FACTORS))), 0.0

    def absorb(self, day: int, observing: kalman.Observing, misses: np.ndarray) -> None:
        kept, design = np.exp((self.days[-1] - day) / ADAPTING), observing.design
        self.inside, self.count = kept * self.inside, kept * self.count + 1
        for inside, lead in zip(self.inside, CHECKED_LEADS, strict=True):
            mean, covariance = self._foretold(day, lead)
            deviation = np.sqrt((design @ covariance * design).sum(axis=1) + observing.variance)
            scores = np.abs(misses - design @ mean[0]) / deviation
            inside += (scores[:, None] <= BOUND * FACTORS).mean(axis=0)
        state = self._foretold(day, 0)
        kalman.absorb_warily(observing, misses, *state)
        self.days.append(day)
        self.states.append(state)

    def known(self, day: int) -> Known:
        (mean, covariance), age = self._foretold(day, 0), day - self.days[-1]
        kept = np.exp(-age / ADAPTING)
        shares = USUAL_WORTH * USUALLY_INSIDE + kept * self.inside
        wanted = LEVEL * (USUAL_WORTH + kept * self.count)
        factors = np.array([np.interp(wanted, each, FACTORS) for each in shares])
        return Known(mean[0], covariance, factors, age)

    def _foretold(self, day: int, lead: int) -> tuple[np.ndarray, np.ndarray]:
        """By the casts that are at least `lead` days older."""
        last = bisect_right(self.days, day - lead) - 1
        mean, covariance = (each.copy() for each in self.states[last])
        kalman.age(self.process, mean, covariance, float(day - self.days[last]))
        return mean, covariance


def known_at(
    issues: np.ndarray, noise: Noise, run: xr.Dataset, past: xr.Dataset
) -> Iterator[Known]:
    """The `issues` are rows of the `run` and of the `past`, in order."""
    at, depths, casts = conditions(run), run["depth"].values, Casts.from_slots(past)
    casts = casts[casts.depth <= depths[-1] + 1e-6]
    first_day = run["time"].values[0].astype("datetime64[D]").astype(int)
    starts = issues - (first_day + issues) % YEAR - YEAR
    for start in np.unique(starts):
        own = issues[starts == start]
        used = casts[(start <= casts.day) & (casts.day <= own[-1])]
        used = used[~_is_stuck(used, used.picker(depths)(at.profiles))]
        waiting = list(pd.Series(used.day).groupby(used.day).indices.items())[::-1]
        if waiting:
            observing = noise.observing(at, depths, used)
            misses = used.temperature - used.picker(depths)(at.profiles)
        followed = Filter(noise.process())
        for issue in own:
            while waiting and waiting[-1][0] <= issue:
                day, rows = waiting.pop()
                followed.absorb(day, kalman.Observing(*(v[rows] for v in observing)), misses[rows])
            yield followed.known(issue)


def _is_stuck(casts: Casts, modelled: np.ndarray) -> np.ndarray:
    stuck = np.zeros(len(modelled), bool)
    for rows in pd.Series(modelled).groupby(casts.depth).indices.values():
        if np.count_nonzero(np.diff(casts.temperature[rows]) == 0) >= STUCK[0] - 1:
            count, moved = screening.repeats(casts.temperature[rows], modelled[rows])
            stuck[rows] = (count >= STUCK[0]) & (moved > STUCK[1])
    return stuck
