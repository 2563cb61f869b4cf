"""Fits a method to every gauge of a data set."""

from datetime import date
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.runoff import fitted

SERIES = ["rain", "pet", "temperature", "flow"]

Period = tuple[date, date]


def records(gauges: xr.Dataset, period: Period) -> dict[str, pd.DataFrame]:
    """Each gauge's record from the first day of `period` to the last."""
    chosen = gauges[[name for name in SERIES if name in gauges]]
    chosen = chosen.reset_coords(drop=True).sel(time=slice(*map(str, period))).astype(float)
    if chosen.sizes["time"] < 2:
        raise InputError(f"the gauges have no record from {period[0]} to {period[1]}")
    return {
        str(name): chosen.sel(gauge=name, drop=True).to_dataframe()
        for name in gauges["gauge"].values
    }


def train(
    gauges: xr.Dataset,
    period: Period,
    part: tuple[int, int],
    equation: str,
    options: dict[str, Any],
) -> dict[str, Any]:
    """The fitted model of each gauge in this `part` (its number, and how many there are).
    `equation` is the method's class as "module:name", which makes its code part of the recipe."""
    method: Any = equation.partition(":")[0].rpartition(".")[2]
    models = {}
    for name, record in records(gauges.isel(gauge=slice(part[0], None, part[1])), period).items():
        if record.drop(columns="flow").isna().any(axis=None):
            raise InputError(f"gauge {name}: the weather has gaps in the training period")
        try:
            models[name] = fitted.fit(record, method, options).model_dump(mode="json")
        except InputError as error:
            raise InputError(f"gauge {name}: {error}") from None
    return models
