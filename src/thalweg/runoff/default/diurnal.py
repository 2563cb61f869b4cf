"""A sewer's dry-weather flow through the week, as a Gaussian process."""

import numpy as np
import pandas as pd
import scipy
from scipy.linalg import cho_factor, cho_solve

from thalweg.core.durations import DAY
from thalweg.runoff.record import clock, step_of

MAX_SLOTS_A_DAY = 96
SATURDAY = 5


class Week:
    """A record's steps, sorted into slots of the week from Monday midnight on."""

    def __init__(self, record: pd.DataFrame) -> None:
        self.slots_a_day = min(round(DAY / step_of(record)), MAX_SLOTS_A_DAY)
        self.size = 7 * self.slots_a_day
        self.slot = np.rint(_days_into_week(record) * self.slots_a_day).astype(int) % self.size

    def totals(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.slot[rows], values, self.size)

    def means(self, values: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted mean in each slot of `values` at `rows`, or if it is empty, of all."""
        counts, totals = self.totals(weights, rows), self.totals(weights * values, rows)
        return np.divide(totals, counts, np.full(self.size, values.mean()), where=counts > 0)

    def pattern(self, values: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The posterior mean in each slot behind the noisy `values` at `rows`.

        The prior is a sum of three smooth daily cycles: one for all days, one for working days
        or weekends, and one for each weekday. Their sizes, their smoothness and the noise
        maximise the marginal likelihood.
        """
        counts = self.totals(weights, rows)
        seen = counts > 0
        level, scale = values.mean(), values.std() or 1.0
        means = (self.means(values, rows, weights)[seen] - level) / scale

        def solve(logs: np.ndarray) -> tuple[float, np.ndarray]:
            *prior, noise = np.exp(logs)
            covariance = self._covariance(*prior)[:, seen]
            factor = cho_factor(covariance[seen] + np.diag(noise**2 / counts[seen] + 1e-9))
            solved = cho_solve(factor, means)
            return means @ solved / 2 + np.log(np.diag(factor[0])).sum(), covariance @ solved

        start = np.log([1, 0.3, 0.05, 0.3, 0.3])
        bounds = [(-7, 2)] * len(start)
        best = scipy.optimize.minimize(
            lambda logs: solve(logs)[0], start, bounds=bounds, options={"maxiter": 12}
        )
        return np.maximum(level + scale * solve(best.x)[1], 0)

    def _covariance(
        self, daily: float, weekend: float, weekday: float, length: float
    ) -> np.ndarray:
        phase = np.pi * np.arange(self.slots_a_day) / self.slots_a_day
        within_day = np.exp(-2 * (np.sin(phase[:, None] - phase) / length) ** 2)
        is_weekend = np.arange(7) >= SATURDAY
        alike = is_weekend[:, None] == is_weekend
        return np.kron(daily**2 + weekend**2 * alike + weekday**2 * np.eye(7), within_day)


def dry_weather_flow(pattern: list[list[float]], record: pd.DataFrame) -> np.ndarray:
    values = np.ravel(pattern)
    slots = np.linspace(0, 7, len(values), endpoint=False)
    return np.interp(_days_into_week(record), slots, values, period=7)


def _days_into_week(record: pd.DataFrame) -> np.ndarray:
    times = clock(record)
    return (times.day_of_week + (times - times.normalize()) / DAY).to_numpy()
