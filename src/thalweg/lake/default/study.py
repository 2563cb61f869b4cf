"""The default model's workflow steps, on the same dates as the paper's models get."""

from datetime import date

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.stored import Weights, joined, separated
from thalweg.lake.casts import Casts
from thalweg.lake.dates import draw_dates
from thalweg.lake.default import model

NOT_WEATHER = ["ice", "snow"]  # the ice is the process model's, and the column makes its own


def drivers(lake: xr.Dataset, with_glm: bool) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    weather = lake.drop_dims("depth").drop_vars(NOT_WEATHER, errors="ignore").to_dataframe()
    return weather, pd.DataFrame(lake["glm"].to_pandas()) if with_glm else None


def train(
    lake: xr.Dataset, test_from: date, fraction: int, with_glm: bool, runs: int, seed: int
) -> Weights:
    lake = lake.sel(time=lake["time"] < np.datetime64(test_from))
    temperature, depths = lake["temperature"].values, lake["depth"].values
    counts = np.isfinite(temperature).sum(axis=1)
    observed = np.flatnonzero(counts)
    fits = []
    for run in range(runs):
        drawn = observed[np.concatenate(draw_dates(counts[observed], fraction, 0, seed, run))]
        day, level = np.nonzero(
            np.isfinite(temperature) & np.isin(range(len(counts)), drawn)[:, None]
        )
        casts = Casts(day, depths[level], temperature[day, level])
        fits.append(model.fit(casts, *drivers(lake, with_glm), depths, seed + run).arrays())
    return joined(fits)


def runs_of(weights: Weights) -> list[model.Profiler]:
    return [model.Profiler.from_arrays(arrays) for arrays in separated(weights)]
