"""The paper's networks on a user's lake, with the methods of the default model."""

from dataclasses import dataclass
from importlib import import_module
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, on_grid
from thalweg.lake.paper.features import Features
from thalweg.lake.paper.training import fit as fit_network
from thalweg.lake.reading import gridded
from thalweg.lake.sample import SAMPLES, draw
from thalweg.lake.settings import Embedding, Training
from thalweg.nn.ensemble import Dropout, Noise
from thalweg.nn.training import restore

Name = Literal["lstm", "pgl", "pga"]

TRAINING = Training(runs=1)


@dataclass(frozen=True)
class Sampler:
    name: Name
    depths: np.ndarray
    features: Features
    weights: Weights

    def profiles(
        self, weather: pd.DataFrame, process: pd.DataFrame | None, samples: int, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean (day, depth) and the samples. Neither need be stable."""
        x = self.features(_dataset(weather, process, self.depths)).values
        noise = Noise([0], seed, SAMPLES)
        network = _network(self.name)(x.shape[-1], noise)
        restore(network, self.weights)
        drawn = draw(network, x, samples, Dropout(noise, TRAINING.dropout)).astype(float)
        return drawn.mean(axis=0), drawn

    def arrays(self) -> list[Weights]:
        return [{"depths": self.depths}, self.features.arrays, self.weights]


def restored(name: Name, arrays: list[Weights]) -> Sampler:
    return Sampler(name, arrays[0]["depths"], Features(arrays[1]), arrays[2])


def fit(
    name: Name,
    casts: Casts,
    weather: pd.DataFrame,
    process: pd.DataFrame | None,
    depths: np.ndarray,
) -> Sampler:
    """These networks work on a grid, so each observation moves to its nearest depth."""
    lake = _dataset(weather, process, depths)
    features = Features.fit(lake, Embedding())
    days = np.unique(casts.day)
    prepared = xr.Dataset(
        {
            "features": features(lake).isel(time=days),
            "temperature": (
                ("time", "depth"),
                gridded(casts, len(weather), depths)[days],
            ),
            "test": ("time", np.zeros(len(days), bool)),
        }
    )
    return Sampler(name, depths, features, fit_network(prepared, _network(name), 100, TRAINING))


def _network(name: Name) -> type:
    return import_module(f"thalweg.lake.paper.{name}").Network


def _dataset(weather: pd.DataFrame, process: pd.DataFrame | None, depths: np.ndarray) -> xr.Dataset:
    lake = weather.rename_axis("time").to_xarray().assign_coords(depth=depths)
    if process is not None:
        lake["glm"] = ("time", "depth"), on_grid(process, weather.index, depths)
    return lake
