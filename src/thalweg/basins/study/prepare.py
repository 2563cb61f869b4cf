"""Cuts the basins' series into a training and a test period, so that no fit is given the test."""

from datetime import date, timedelta

import numpy as np
import xarray as xr

from thalweg.basins.variables import ATTRIBUTES, WEATHER
from thalweg.core.errors import InputError

WIND_UP = timedelta(days=365)  # of weather before the test
MIN_DAYS = 2 * 365


def prepare(
    basins: xr.Dataset, train: tuple[date, date], test: tuple[date, date]
) -> dict[str, xr.Dataset]:
    """`training`, and `test` with its wind-up, in which the flow is blank."""
    basins = benchmark_attributes(basins[[*WEATHER, "flow", "attributes"]].sortby("basin"))
    training = basins.sel(time=slice(*map(str, train)))
    later = basins.sel(time=slice(str(test[0] - WIND_UP), str(test[1])))
    scored = later["time"] >= np.datetime64(test[0])
    if training.sizes["time"] < MIN_DAYS or not scored.any():
        raise InputError("the basins need two years of record to train on, and some to test on")
    return {"training": training, "test": later.assign(flow=later["flow"].where(scored))}


def benchmark_attributes(basins: xr.Dataset) -> xr.Dataset:
    """CAMELS-US has more attributes than the benchmark, some of them computed from the flow."""
    is_camels = set(ATTRIBUTES) <= set(basins["attribute"].values)
    return basins.sel(attribute=ATTRIBUTES) if is_camels else basins
