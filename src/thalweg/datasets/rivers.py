"""The public rivers beside CAMELS-US, each with its training and test period."""

from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.datasets.gauges import Gauge, pack, published
from thalweg.datasets.r_data import read_r

FRENCH_NAMES = {"Ptot": "rain", "Temp": "temperature", "Evap": "pet", "Qmmd": "flow"}
AUSTRALIAN_TRAINING = 0.6  # the first share of each record


def read_france(files: list[Path]) -> xr.Dataset:
    return pack({file.stem: _french(file) for file in files})


def read_australia(files: list[Path]) -> xr.Dataset:
    return pack({file.stem: _australian(file) for file in files})


def read_wye(file: Path) -> xr.Dataset:
    table = read_r(file).rename(columns={"P": "rain", "Q": "flow"}).loc[:"1988"]
    return pack({"Wye": published(table, "1h", "mm h-1", ("1987-01-01", "1987-12-31"))})


def _french(file: Path) -> Gauge:
    table = read_r(file)["TS"].set_index("Date")[list(FRENCH_NAMES)].rename(columns=FRENCH_NAMES)
    return published(table, "1D", "mm day-1", ("1999-01-01", "2008-12-31"))


def _australian(file: Path) -> Gauge:
    """`E` is the day's highest temperature, but Canning's is potential evaporation."""
    energy = "pet" if file.stem == "Canning" else "temperature"
    table = read_r(file).rename(columns={"P": "rain", "Q": "flow", "E": energy})
    days = pd.DatetimeIndex(table.index[: int(AUSTRALIAN_TRAINING * len(table))])
    return published(table, "1D", "mm day-1", (str(days[0]), str(days[-1])))
