"""The default model's workflow steps, on the same dates as the paper's models get."""

from datetime import date

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake.default import model
from thalweg.lake.default.casts import Casts
from thalweg.lake.train import DATES, draw_dates
from thalweg.nn.ensemble import Noise

NOT_WEATHER = ["ice", "snow"]  # the ice is the process model's, and the column makes its own

Arrays = dict[str, np.ndarray]


def drivers(lake: xr.Dataset, with_glm: bool) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    weather = lake.drop_dims("depth").drop_vars(NOT_WEATHER, errors="ignore").to_dataframe()
    return weather, pd.DataFrame(lake["glm"].to_pandas()) if with_glm else None


def train(
    lake: xr.Dataset, test_from: date, fraction: int, with_glm: bool, runs: int, seed: int
) -> Arrays:
    """Each run's arrays, under names that start with its number."""
    lake = lake.sel(time=lake["time"] < np.datetime64(test_from))
    temperature, depths = lake["temperature"].values, lake["depth"].values
    counts = np.isfinite(temperature).sum(axis=1)
    observed = np.flatnonzero(counts)
    arrays: Arrays = {}
    for run, rng in enumerate(Noise(range(runs), seed, DATES).streams):
        drawn = observed[np.concatenate(draw_dates(counts[observed], fraction, 0, rng))]
        day, level = np.nonzero(
            np.isfinite(temperature) & np.isin(range(len(counts)), drawn)[:, None]
        )
        casts = Casts(day, depths[level], temperature[day, level])
        fitted = model.fit(casts, *drivers(lake, with_glm), depths, seed + run)
        arrays |= {f"{run}/{name}": values for name, values in fitted.arrays().items()}
    return arrays


def runs_of(arrays: Arrays) -> list[model.Profiler]:
    runs: dict[int, Arrays] = {}
    for key, values in arrays.items():
        run, _, name = key.partition("/")
        runs.setdefault(int(run), {})[name] = values
    return [model.Profiler.from_arrays(runs[run]) for run in sorted(runs)]
