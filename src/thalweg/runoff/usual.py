"""The usual state of each date, which a record without history starts from."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from thalweg.core.durations import DAY, YEAR
from thalweg.core.model import member_scores
from thalweg.core.settings import Settings

SEASONS = 24
YEARLY_VARIATION = 0.5  # of a store from year to year, as a share of its mean
MOST_STEPS = 100_000  # that are looked at


class Usual(Settings):
    """One store's mean and standard deviation in equal parts of the year, from 1 January on."""

    mean: list[float] = Field(min_length=1)
    spread: list[float]

    @model_validator(mode="after")
    def _has_both(self) -> Self:
        if len(self.mean) != len(self.spread):
            raise ValueError("needs as many spreads as means")
        return self

    @classmethod
    def fit(cls, values: np.ndarray, times: pd.DatetimeIndex) -> Self:
        """A few years understate how years differ, so the spread is larger the fewer there are.
        A season that was never seen gets the values of the whole record."""
        every = len(values) // MOST_STEPS + 1
        values, times = values[::every], times[::every]
        seen = np.isfinite(values)
        values, season = values[seen], (_year_share(times[seen]) * SEASONS).astype(int)
        counts = np.bincount(season, minlength=SEASONS)
        years = np.maximum(counts * SEASONS * ((times[1] - times[0]) / YEAR), 1)

        def by_season(x: np.ndarray) -> np.ndarray:
            totals = np.bincount(season, x, SEASONS)
            return np.where(counts, totals / np.maximum(counts, 1), x.mean())

        mean = by_season(values)
        variance = np.maximum(by_season(values**2) - mean**2, 0)
        spread = np.sqrt(variance + (YEARLY_VARIATION * mean) ** 2 / years)
        return cls(mean=_rounded(mean), spread=_rounded(spread))

    def members(self, when: pd.Timestamp, count: int) -> np.ndarray:
        """The usual value, then values from dry to wet."""
        middles = (np.arange(len(self.mean)) + 0.5) / len(self.mean)
        share = _year_share(pd.DatetimeIndex([when]))[0]
        mean, spread = (np.interp(share, middles, x, period=1) for x in (self.mean, self.spread))
        return np.maximum(mean + spread * member_scores(count), 0)


def _year_share(times: pd.DatetimeIndex) -> np.ndarray:
    return (times.day_of_year.to_numpy() - 0.5) / (YEAR / DAY + 1)


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
