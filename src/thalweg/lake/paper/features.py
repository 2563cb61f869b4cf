"""The paper's features of each day and depth."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.stored import Weights
from thalweg.lake.paper import autoencoder
from thalweg.lake.settings import Embedding

DRIVERS = ["air_temperature", "shortwave", "longwave", "humidity", "wind", "rain", "ice"]
DEGREE_DAY_BASE = 5.0  # °C
CODER = "coder."


@dataclass(frozen=True)
class Features:
    """`arrays` holds all that was learnt from the training days: the usual degree days, the
    autoencoder, and the means and deviations of the weather and of the other features."""

    arrays: Weights

    @classmethod
    def fit(cls, lake: xr.Dataset, embedding: Embedding, checkpoint: Path | None = None) -> Self:
        growth = _growth(lake)
        usual = growth.groupby(pd.DatetimeIndex(growth.index).day_of_year).mean()
        arrays = {"growth": usual.reindex(range(1, 367), fill_value=0).to_numpy()}
        weather = _weather(lake, arrays["growth"])
        arrays["weather"] = _scale(weather)
        coder = autoencoder.fit(_standardise(weather, arrays["weather"]), embedding, checkpoint)
        arrays |= {CODER + name: values for name, values in coder.items()}
        arrays["others"] = _scale(cls(arrays)._others(lake))
        return cls(arrays)

    def __call__(self, lake: xr.Dataset) -> xr.DataArray:
        """(time, depth, feature), standardised."""
        weather = _weather(lake, self.arrays["growth"])
        parts = {"weather": weather, "others": self._others(lake)}
        scaled = [part.copy(data=_standardise(part, self.arrays[k])) for k, part in parts.items()]
        features = xr.concat(xr.broadcast(*scaled, exclude=["feature"]), "feature")
        return features.transpose("time", "depth", "feature").astype("float32")

    def _others(self, lake: xr.Dataset) -> xr.DataArray:
        weather = _standardise(_weather(lake, self.arrays["growth"]), self.arrays["weather"])
        coder = {k.removeprefix(CODER): v for k, v in self.arrays.items() if k.startswith(CODER)}
        codes = {
            f"embedding_{i}": ("time", c)
            for i, c in enumerate(autoencoder.encode(coder, weather).T)
        }
        others = lake[[name for name in ["glm"] if name in lake]].assign_coords(lake.coords)
        others = xr.Dataset(codes).merge(others.assign(level=lake["depth"]))
        return (
            others.to_dataarray("feature")
            .transpose("time", "depth", "feature")
            .drop_attrs(deep=False)
        )


def _weather(lake: xr.Dataset, usual_growth: np.ndarray) -> xr.DataArray:
    """(time, feature). Growing degree days count from 1 January; where a record starts later in
    its first year, the days before it count as usual."""
    features = lake[[name for name in DRIVERS if name in lake]].drop_attrs(deep=False)
    if "snow" in lake:
        features["snowing"] = (lake["snow"] > 0).astype(float)
    days = pd.DatetimeIndex(lake["time"].values)
    head_start = usual_growth[: days.day_of_year[0] - 1].sum() * (days.year == days.year[0])
    features["day_of_year"] = "time", days.day_of_year.to_numpy(float)
    features["degree_days"] = "time", _growth(lake).groupby(days.year).cumsum() + head_start
    return features.to_dataarray("feature").T


def _growth(lake: xr.Dataset) -> pd.Series:
    return (lake["air_temperature"].to_series() - DEGREE_DAY_BASE).clip(lower=0)


def _scale(features: xr.DataArray) -> np.ndarray:
    values = features.values.reshape(-1, features.sizes["feature"])
    deviation = values.std(axis=0)
    return np.stack([values.mean(axis=0), np.where(deviation > 1e-9, deviation, 1)])


def _standardise(features: xr.DataArray, scale: np.ndarray) -> np.ndarray:
    return (features.values - scale[0]) / scale[1]
