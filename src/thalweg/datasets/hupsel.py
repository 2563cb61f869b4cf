"""Hupsel Brook: hourly `rain`, `pet` and `flow` by `gauge` and `time`."""

from pathlib import Path

import pandas as pd
import xarray as xr


def read_hupsel(file: Path) -> xr.Dataset:
    table = pd.read_csv(file, sep=r"\s+", dtype={"date": str})
    table.index = pd.DatetimeIndex(pd.to_datetime(table["date"], format="%Y%m%d%H"), name="time")
    names = {"P": "rain", "ETpot": "pet", "Q": "flow"}
    gauge = table[list(names)].rename(columns=names).to_xarray().expand_dims(gauge=["Hupsel"])
    for name, units in {"rain": "mm", "pet": "mm", "flow": "mm h-1"}.items():
        gauge[name].attrs["units"] = units
    return gauge
