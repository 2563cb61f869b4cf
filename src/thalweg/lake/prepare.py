"""The paper's features, on the dates that have observations."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.errors import InputError
from thalweg.lake.autoencoder import embed
from thalweg.lake.settings import Embedding

DRIVERS = ["air_temperature", "shortwave", "longwave", "humidity", "wind", "rain", "ice"]
DEGREE_DAY_BASE = 5.0  # °C


def prepare(
    lake: xr.Dataset, test_from: date, embedding: Embedding, checkpoint: Path | None = None
) -> xr.Dataset:
    """Standardised `features` (time, depth, feature) beside `temperature`, `glm` and `test`."""
    test = lake["time"] >= np.datetime64(test_from)
    observed = lake["temperature"].notnull().any("depth")
    before, after = int((observed & ~test).sum()), int((observed & test).sum())
    if before < 2 or after < 1:
        raise InputError(
            f"test_from {test_from} leaves {before} observed dates to train on and {after} to "
            "test on; at least 2 and 1 are needed"
        )

    weather = _standardise(_daily_features(lake, test), test)
    codes = embed(weather.to_dataarray().T.values, int((~test).sum()), embedding, checkpoint)
    others = {f"embedding_{i}": ("time", code) for i, code in enumerate(codes.T)}
    others |= {"glm": lake["glm"].variable, "level": lake["depth"].broadcast_like(lake["glm"])}  # type: ignore[dict-item]
    features = weather.merge(_standardise(xr.Dataset(others, lake.coords), test))
    stacked = features.to_dataarray("feature").transpose("time", "depth", "feature")
    prepared = lake[["temperature", "glm"]].assign(
        features=stacked.astype("float32").drop_attrs(deep=False), test=test
    )
    return prepared.sel(time=observed)


def _daily_features(lake: xr.Dataset, test: xr.DataArray) -> xr.Dataset:
    features = lake[[name for name in DRIVERS if name in lake]]
    if "snow" in lake:
        features["snowing"] = (lake["snow"] > 0).astype(float)
    features["day_of_year"] = lake["time"].dt.dayofyear.astype(float)
    air = lake["air_temperature"].to_series()
    features["degree_days"] = ("time", _degree_days(air, ~test.values))
    return features


def _degree_days(air: pd.Series, training: np.ndarray) -> np.ndarray:
    """Growing degree days since 1 January. Where the record starts later in its first year, the
    days before it count as the training years' average."""
    growth = (air - DEGREE_DAY_BASE).clip(lower=0)
    days = pd.DatetimeIndex(air.index)
    usual = growth[training].groupby(days.day_of_year[training]).mean()
    head_start = usual[usual.index < days.day_of_year[0]].sum()
    return growth.groupby(days.year).cumsum().to_numpy() + head_start * (days.year == days.year[0])


def _standardise(features: xr.Dataset, test: xr.DataArray) -> xr.Dataset:
    training = features.sel(time=~test)
    spread = training.std()
    return (features - training.mean()) / spread.where(spread > 0, 1)
