"""A lake's record, and the temperatures that were observed in it at any depths.

A lake is a dataset with daily weather by `time`; perhaps a `process` model's temperature by `time`
and `process_depth`; and the `observed` temperatures, with `observed_time` and `observed_depth`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.model import SPREAD

ALIKE = 5  # days within which casts share much of their error
MAX_FOLDS = 5
MIN_YEARS = 3
MIN_DATES = 6
FIXED_DEPTHS = range(5, 61)  # so many observed depths can be a grid
EVEN_DEPTHS = 41
SLOTTED = ("cast_depth", "cast_temperature")  # casts by `time` and `slot`, as forecasts take them
DATE_STREAM = 0  # keeps these random numbers apart from the others of one seed


@dataclass(frozen=True)
class Casts:
    """One entry per observation, sorted by `day`, the row of the weather, and `depth` in m."""

    day: np.ndarray
    depth: np.ndarray
    temperature: np.ndarray

    @classmethod
    def of(cls, lake: xr.Dataset) -> Self:
        """The observations on the lake's days."""
        day = lake.indexes["time"].get_indexer(lake["observed_time"].values)
        return cls(day, lake["observed_depth"].values, lake["observed"].values)[day >= 0]

    @classmethod
    def from_slots(cls, past: xr.Dataset) -> Self:
        depth, temperature = (past[name].values for name in SLOTTED)
        day, slot = np.nonzero(np.isfinite(temperature))
        return cls(day, depth[day, slot], temperature[day, slot])

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.day[rows], self.depth[rows], self.temperature[rows])

    @property
    def weight(self) -> np.ndarray:
        """Adds up to one on each day."""
        return 1 / np.bincount(self.day)[self.day]

    @property
    def say(self) -> np.ndarray:
        """The weight in a fit, in which a buoy's summer does not outweigh years of casts."""
        days, cast = np.unique(self.day, return_inverse=True)
        near = np.searchsorted(days, days + ALIKE, "right") - np.searchsorted(days, days - ALIKE)
        return self.weight / near[cast] ** 0.5

    def by_cast(self) -> tuple[np.ndarray, Self]:
        """The observed days, and the same observations with only those days counted."""
        days, cast = np.unique(self.day, return_inverse=True)
        return days, type(self)(cast, self.depth, self.temperature)

    def check_dates(self) -> None:
        if (count := len(np.unique(self.day))) < MIN_DATES:
            raise InputError(
                f"profiles on {count} dates are too few to fit; {MIN_DATES} are needed"
            )

    def gridded(self, depths: np.ndarray) -> np.ndarray:
        """(cast, depth), with each observation at its nearest depth and NaN elsewhere."""
        level = pd.Index(depths).get_indexer(pd.Index(self.depth), "nearest")
        table = pd.Series(self.temperature).groupby([self.day, level]).mean().unstack()
        return table.reindex(columns=range(len(depths))).to_numpy()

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


def with_slots(lake: xr.Dataset, drivers: list[str]) -> xr.Dataset:
    """Its `drivers`, of which one may be the `process`, and its casts, all by `time`."""
    casts = Casts.of(lake) if "observed" in lake else Casts(np.empty(0, int), *np.empty((2, 0)))
    slot = np.arange(len(casts.day)) - np.searchsorted(casts.day, casts.day)
    slots = np.full((2, lake.sizes["time"], slot.max(initial=0) + 1), np.nan)
    slots[:, casts.day, slot] = casts.depth, casts.temperature
    past = lake[[name for name in lake if str(name).removesuffix(SPREAD) in drivers]]
    past = past.assign(
        {name: (("time", "slot"), v) for name, v in zip(SLOTTED, slots, strict=True)}
    )
    return past.assign_coords(slot=range(slots.shape[-1]))


def split(lake: xr.Dataset, end: int) -> tuple[xr.Dataset, Casts]:
    """All that is known of the lake's first `end` days, and the casts after them."""
    days, casts = lake["time"].values[:end], Casts.of(lake)
    known = lake.isel(time=slice(end), observation=np.isin(lake["observed_time"].values, days))
    return known, casts[casts.day >= end]


def depths_of(training: xr.Dataset) -> np.ndarray:
    """Where a lake is modelled: at its `depth`, if a protocol fixes that; at the observed depths,
    if they are a few fixed ones; or else in even steps down to the deepest. With a bathymetry they
    go on to the bed."""
    if "depth" in training.coords:
        return training["depth"].values
    depths, counts = np.unique(training["observed_depth"], return_counts=True)
    bed = max(depths[-1], float(training["area_depth"][-1]) if "area" in training else 0)
    if len(depths) in FIXED_DEPTHS and np.median(counts) > 2:
        below = np.linspace(
            depths[-1], bed, 1 + int(np.ceil((1 - depths[-1] / bed) * EVEN_DEPTHS / 2))
        )
        return np.r_[depths, below[1:].round(6)]
    return np.linspace(0, bed, EVEN_DEPTHS).round(6)


def draw_dates(
    counts: np.ndarray, fraction: int, validation_share: float, seed: int, run: int
) -> tuple[np.ndarray, np.ndarray]:
    """Random dates that hold `fraction` percent of the observations, as those to fit and those
    to validate on. `counts` is the number of observations on each date. Run n of every
    model gets the same."""
    order = np.random.default_rng([seed, DATE_STREAM, run]).permutation(len(counts))
    needed = int(np.searchsorted(100 * counts[order].cumsum(), fraction * counts.sum())) + 1
    dates = order[: max(needed, 2)]
    held_out = int(np.clip(round(validation_share * len(dates)), 1, len(dates) - 1))
    return dates[held_out:], dates[:held_out]


def bracket(depths: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For linear interpolation: the index above each wanted depth, and the share of the next."""
    position = np.interp(wanted, depths, np.arange(len(depths)))
    upper = np.minimum(position.astype(int), len(depths) - 2)
    return upper, position - upper


def regrid(field: np.ndarray, depths: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(..., depth) from `depths` to `wanted`; constant beyond their ends."""
    upper, share = bracket(depths, wanted)
    return (1 - share) * field[..., upper] + share * field[..., upper + 1]


def process_on(weather: xr.Dataset, depths: np.ndarray) -> np.ndarray:
    """The process model's temperature (day, depth)."""
    process = weather["process"].transpose("time", "process_depth")
    return regrid(process.values, process["process_depth"].values, depths)
