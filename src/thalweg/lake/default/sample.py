"""The default model's samples in the test period."""

from datetime import date

import numpy as np
import xarray as xr

from thalweg.core.stored import Weights
from thalweg.lake import stratification
from thalweg.lake.default.model import coldest_day
from thalweg.lake.default.study import drivers, runs_of
from thalweg.lake.study.sampling import summarise


def sample(
    lake: xr.Dataset,
    weights: Weights,
    test_from: date,
    with_glm: bool,
    samples: int,
    example_date: date | None,
) -> xr.Dataset:
    """The summary of each run's samples on the observed dates."""
    tested = (lake["time"] >= np.datetime64(test_from)) & lake["temperature"].notnull().any("depth")
    days, summaries = np.flatnonzero(tested), []
    for run, model in enumerate(runs_of(weights)):
        central = model.central(*drivers(lake, with_glm))[days]
        drawn = model.noise.sample(central, days, model.depths, samples, seed=run)
        summary = summarise(drawn, lake.isel(time=days), example_date)
        summary["central"].values = central  # the mean of stable samples need not be stable
        summaries.append(summary)
    return xr.concat(summaries, "run")


def section(
    lake: xr.Dataset, weights: Weights, test_from: date, samples: int, name: str
) -> xr.Dataset:
    """The first run on every test day: its profiles, thermocline and seasons of stratification."""
    model, days = runs_of(weights)[0], np.flatnonzero(lake["time"] >= np.datetime64(test_from))
    central, test = model.central(*drivers(lake, "glm" in lake))[days], lake.isel(time=days)
    drawn = model.noise.sample(central, days, model.depths, samples, seed=0)
    derived = stratification.derived(
        central, drawn, test.indexes["time"], model.depths, coldest_day(model.climate)
    )
    profiles = {"observed": test["temperature"], "central": (("time", "depth"), central)}
    return derived.assign(profiles).assign_attrs(lake=name)
