"""A network of the paper as a whole model: features, weights and Monte Carlo dropout."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import xarray as xr

from thalweg.core import registry
from thalweg.core.model import State
from thalweg.core.stored import Weights, joined, separated
from thalweg.lake.casts import Casts
from thalweg.lake.paper.features import Features
from thalweg.lake.paper.features import usable as usable
from thalweg.lake.paper.network import ProfileNetwork
from thalweg.lake.paper.training import fit_runs
from thalweg.lake.samples import SAMPLES, start_errors, with_intervals
from thalweg.lake.settings import STUDY, Embedding, Fit
from thalweg.nn import training as loop
from thalweg.nn.ensemble import Dropout, Noise

PROFILES_AT_ONCE = 2048  # enough to hide the overhead, few enough to stay in the cache
SAMPLE_STREAM = 100  # keeps these random numbers apart from those of training
FORMAT_1_DROPOUT = (0.2, 0.0)


@dataclass(frozen=True)
class Sampler:
    """One run. The network has no memory from day to day, so the state is that of the features."""

    network: type[ProfileNetwork]
    features: Features
    weights: Weights
    dropout: tuple[float, float]  # the rates within the network, and of its inputs

    @property
    def depths(self) -> np.ndarray:
        return self.features.depths

    def start(self, when: pd.Timestamp, members: int) -> State:
        return self.features.start(when, members)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """The `features`, and the `temperature` without dropout."""
        state, features = self.features.advance(state, weather)
        plain = np.concatenate([self._draw(x, 1, Dropout(Noise([0]), rate=0)) for x in features])
        run = xr.Dataset(
            {
                "temperature": (("member", "time", "depth"), plain, {"units": "degC"}),
                "features": (("member", "time", "depth", "feature"), features),
            },
            {"time": weather["time"].values, "depth": ("depth", self.depths, {"units": "m"})},
        )
        return state, run

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """The estimate is the mean over dropout's masks. Neither it nor a sample need be stable."""
        count = max(samples, SAMPLES)
        dropout = Dropout(Noise([0], seed, SAMPLE_STREAM), *self.dropout)
        drawn = self._draw(run["features"].values[0], count, dropout)
        central = drawn.mean(axis=0)
        drawn += start_errors(run, count, seed)
        return with_intervals(central, drawn, run["time"], self.depths, samples)

    def arrays(self) -> Weights:
        return joined([self.features.arrays, self.weights, {"dropout": np.array(self.dropout)}])

    @torch.inference_mode()
    def _draw(self, features: np.ndarray, count: int, dropout: Dropout) -> np.ndarray:
        """(sample, time, depth) from features (time, depth, feature)."""
        network = self.network(self.features.count, dropout.noise)
        network.add_layers_of(self.weights, dropout.noise)
        loop.restore(network, self.weights)
        x = torch.tensor(features).permute(2, 1, 0)[None].contiguous()
        per_call = max(1, PROFILES_AT_ONCE // len(features))
        sizes = [min(per_call, count - done) for done in range(0, count, per_call)]
        profiles = [network(x.repeat(1, 1, 1, size), dropout).temperature[0].T for size in sizes]
        drawn = torch.cat(profiles).reshape(count, *features.shape[:2])
        return drawn.numpy(force=True).astype(float)


def fit(
    training: xr.Dataset,
    drivers: list[str],
    settings: Fit,
    features: Weights | None = None,
    checkpoint: Path | None = None,
) -> list[Sampler]:
    """`features` spares fitting again those that all networks on a lake share. A network works on
    a grid, so it learns each observation at the nearest depth."""
    runs, casts = range(settings.training.runs), Casts.of(training)
    arrays = separated(features or prepare(training, settings.embedding, len(runs)))
    made = [Features(arrays[run], drivers, "process" in training) for run in runs]
    first, days = training.indexes["time"][0], np.unique(casts.day)
    inputs = np.stack([own.advance(own.start(first, 1), training)[1][0, days] for own in made])
    network, observed = _network(settings.model), casts.gridded(made[0].depths)
    trained = fit_runs(network, inputs, observed, settings, runs, checkpoint)
    dropout = settings.training.dropout, settings.training.input_dropout
    return [
        Sampler(network, own, weights, dropout) for own, weights in zip(made, trained, strict=True)
    ]


def prepare(training: xr.Dataset, embedding: Embedding, runs: int) -> Weights:
    return joined([Features.fit(training, embedding, run).arrays for run in range(runs)])


def restore(name: str, drivers: list[str], process: bool, runs: list[Weights]) -> list[Sampler]:
    if "depths" in runs[0]:  # format 1 has one run, in three parts
        depths, arrays, weights = runs
        features = Features.of_format_1(depths | arrays, drivers, process)
        return [Sampler(_network(name), features, weights, FORMAT_1_DROPOUT)]
    return [
        Sampler(_network(name), Features(arrays, drivers, process), weights, tuple(own["dropout"]))
        for arrays, weights, own in map(separated, runs)
    ]


def _network(name: str) -> type[ProfileNetwork]:
    return registry.entry(STUDY, name).load().Network
