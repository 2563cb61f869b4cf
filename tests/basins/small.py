"""Basins and models that are quick to make."""

from functools import cache

import pandas as pd
import xarray as xr

from thalweg import basins
from thalweg.basins.settings import Forward, Inverse, SmallForward, Training, Tuning
from thalweg.basins.variables import WEATHER
from thalweg.core.model import Model
from thalweg.datasets.synthetic_basins import generate

BRIEF = Training(
    members=2,
    runs=2,
    draws=2,
    default=Forward(steps=2, units=4, batch=4),
    small=SmallForward(steps=2, units=4, batch=4),
    inverse=Inverse(steps=2, units=4, embedding=4, batch_basins=4),
    tuning=Tuning(trials=2, steps=1),
)


@cache
def small_basins() -> xr.Dataset:
    return generate(basins=12, years=2, seed=0)


def table_of(many: xr.Dataset, index: int) -> pd.DataFrame:
    return many.drop_dims("attribute").isel(basin=index, drop=True).to_dataframe().astype(float)


@cache
def small_fit(name: str) -> basins.Model:
    return basins.fit(small_basins(), model=name, settings=BRIEF)


@cache
def small_model(name: str) -> tuple[Model, xr.Dataset]:
    """Bound to one gauge, and that gauge's weather."""
    fitted, basin = small_fit(name).fitted, small_basins().isel(basin=[0])
    (gauge,) = fitted.family.bind(fitted, basin)
    return gauge, basin[WEATHER].isel(basin=0, drop=True)
