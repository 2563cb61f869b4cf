"""Observed temperatures at any depths, on the days of a weather record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

MAX_FOLDS = 5
MIN_YEARS = 3


@dataclass(frozen=True)
class Casts:
    """One entry per observation, sorted by `day`, the row of the weather, and `depth` in m."""

    day: np.ndarray
    depth: np.ndarray
    temperature: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.day[rows], self.depth[rows], self.temperature[rows])

    @property
    def weight(self) -> np.ndarray:
        """Adds up to one on each day."""
        return 1 / np.bincount(self.day)[self.day]

    def rmse(self, predicted: np.ndarray) -> float:
        """The mean over days of each day's RMSE."""
        squares = np.bincount(self.day, self.weight * (predicted - self.temperature) ** 2)
        return float(np.sqrt(squares[np.unique(self.day)]).mean())

    def picker(self, depths: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function that reads fields (..., day, depth) on `depths` at the observations."""
        upper, share = bracket(depths, self.depth)
        day = self.day
        return lambda field: (
            (1 - share) * field[..., day, upper] + share * field[..., day, upper + 1]
        )

    def folds(self, year: np.ndarray) -> np.ndarray:
        """A number for each observation: its `year` (by day), with years sharing a fold if there
        are many and a barely observed year joining its neighbour. With few years, stretches of
        the record stand in for them."""
        days, index = np.unique(self.day, return_inverse=True)
        years, counts = np.unique(year[days], return_counts=True)
        full = years[counts >= counts.max() / 4]
        if len(full) < MIN_YEARS:
            return (np.arange(len(days)) * (MAX_FOLDS - 1) // len(days))[index]
        return np.abs(year[self.day, None] - full).argmin(axis=1) % MAX_FOLDS


def bracket(depths: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For linear interpolation: the index above each wanted depth, and the share of the next."""
    position = np.interp(wanted, depths, np.arange(len(depths)))
    upper = np.minimum(position.astype(int), len(depths) - 2)
    return upper, position - upper


def regrid(field: np.ndarray, depths: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(..., depth) from `depths` to `wanted`; constant beyond their ends."""
    upper, share = bracket(depths, wanted)
    return (1 - share) * field[..., upper] + share * field[..., upper + 1]


def on_grid(profiles: pd.DataFrame, days: pd.Index, depths: np.ndarray) -> np.ndarray:
    """(day, depth) from a table with days as its index and depths as its columns."""
    return regrid(profiles.loc[days].to_numpy(), profiles.columns.to_numpy(float), depths)


def lake_year(days: pd.DatetimeIndex, coldest_day: int) -> np.ndarray:
    """The year in which each day's cycle began, at the coldest time, in either hemisphere."""
    return (days - pd.Timedelta(days=coldest_day)).year.to_numpy()
