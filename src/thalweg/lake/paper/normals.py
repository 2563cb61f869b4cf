"""The baseline `normals`: the usual temperature of each day of the year and depth.

It is a mean of the casts, weighted by how near they lie in the year. Its errors on years that were
left out choose how near, and give its intervals.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.model import State, following
from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, depths_of, draw_dates
from thalweg.lake.climate import YEAR
from thalweg.lake.samples import SAMPLES, with_intervals
from thalweg.lake.settings import Fit

# Standard deviations of the Gaussian weights, in days.
MEAN_WIDTHS, SPREAD_WIDTH = (7, 10, 15, 22, 30), 30


@dataclass(frozen=True)
class Normals:
    """`mean` and `spread` are in °C, by day of the year from 0 and by depth."""

    depths: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    def start(self, when: pd.Timestamp, members: int) -> State:
        return xr.Dataset(coords={"member": np.arange(members), "next": when})

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        usual = self.mean[weather.indexes["time"].day_of_year - 1]
        run = xr.Dataset(
            {"temperature": (("time", "depth"), usual, {"units": "degC"})},
            {"time": weather["time"].values, "depth": self.depths},
        )
        after = state.assign_coords(following(state, weather, DAY))
        return after, run.expand_dims(member=state["member"].values)

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """A sample is a day that is warm or cold at all depths."""
        day = run.indexes["time"].day_of_year - 1
        scores = np.random.default_rng(seed).standard_normal((max(samples, SAMPLES), len(day), 1))
        drawn = (self.mean[day] + scores * self.spread[day]).clip(min(self.mean.min(), 0))
        return with_intervals(self.mean[day], drawn, run["time"], self.depths, samples)

    def arrays(self) -> Weights:
        return {name: np.ascontiguousarray(values) for name, values in vars(self).items()}


def usable(drivers: list[str]) -> list[str]:
    """The weather only gives the days."""
    return ["air_temperature"]


def restore(name: str, drivers: list[str], process: bool, runs: list[Weights]) -> list[Normals]:
    return [Normals(**arrays) for arrays in runs]


def fit(training: xr.Dataset, drivers: list[str], settings: Fit) -> list[Normals]:
    casts, runs = Casts.of(training), []
    days, counts = np.unique(casts.day, return_counts=True)
    for run in range(settings.training.runs):
        drawn = draw_dates(counts, settings.fraction, 0, settings.training.seed, run)
        own = casts[np.isin(casts.day, days[np.concatenate(drawn)])]
        runs.append(_fit_run(own, training.indexes["time"], depths_of(training)))
    return runs


def _fit_run(casts: Casts, times: pd.DatetimeIndex, depths: np.ndarray) -> Normals:
    casts.check_dates()
    days, first = np.unique(casts.day, return_index=True)
    day, folds = times.day_of_year.to_numpy()[days] - 1, casts.folds(times.year.to_numpy())[first]
    gridded = pd.DataFrame(casts.by_cast()[1].gridded(depths), columns=depths)
    profiles = gridded.interpolate("index", axis="columns", limit_area="inside").to_numpy()

    def squared_errors(width: int) -> np.ndarray:
        errors = profiles.copy()
        for own in folds == np.unique(folds)[:, None]:
            errors[own] -= _smoothed(profiles[~own], day[~own], width)[day[own]]
        return errors**2

    best = min(MEAN_WIDTHS, key=lambda width: np.nanmean(squared_errors(width)))
    spread = _smoothed(squared_errors(best), day, SPREAD_WIDTH) ** 0.5
    return Normals(depths, _smoothed(profiles, day, best), spread)


def _smoothed(values: np.ndarray, day: np.ndarray, width: float) -> np.ndarray:
    """From (cast, depth) to (day of the year, depth). A depth without casts takes the next's."""
    apart = (np.arange(366)[:, None] - day + YEAR / 2) % YEAR - YEAR / 2
    weights = np.exp(-0.5 * (apart / width) ** 2)
    means = pd.DataFrame(weights @ np.nan_to_num(values)) / (weights @ np.isfinite(values))
    return means.ffill(axis="columns").bfill(axis="columns").to_numpy()
