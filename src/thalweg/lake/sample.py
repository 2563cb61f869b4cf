"""Monte Carlo dropout on the test dates."""

from datetime import date

import numpy as np
import torch
import xarray as xr
from pydantic import ImportString

from thalweg.core.stored import Weights
from thalweg.lake.paper.network import ProfileNetwork
from thalweg.lake.settings import Training
from thalweg.lake.study.sampling import summarise
from thalweg.nn.ensemble import Dropout, Noise
from thalweg.nn.training import restore

PROFILES_AT_ONCE = 2048  # enough to hide the overhead, few enough to stay in the cache
SAMPLES = 100  # keeps these random streams apart from those of training


def sample(
    lake: xr.Dataset,
    weights: Weights,
    network: ImportString[type[ProfileNetwork]],
    samples: int,
    settings: Training,
    example_date: date | None,
) -> xr.Dataset:
    """The summary of each run's samples."""
    test = lake.sel(time=lake["test"])
    summaries = []
    for run in range(len(weights["temperature_scale"])):
        noise = Noise([run], settings.seed, SAMPLES)
        dropout = Dropout(noise, settings.dropout, settings.input_dropout)
        model = network(test.sizes["feature"], noise)
        restore(model, {name: values[[run]] for name, values in weights.items()})
        drawn = draw(model, test["features"].values, samples, dropout)
        summaries.append(summarise(drawn, test, example_date))
    return xr.concat(summaries, "run")


@torch.inference_mode()
def draw(model: ProfileNetwork, features: np.ndarray, samples: int, dropout: Dropout) -> np.ndarray:
    """(sample, time, depth) from a model of one run and features (time, depth, feature)."""
    x = torch.tensor(features).permute(2, 1, 0)[None].contiguous()
    per_call = max(1, PROFILES_AT_ONCE // len(features))
    counts = [min(per_call, samples - done) for done in range(0, samples, per_call)]
    profiles = [model(x.repeat(1, 1, 1, count), dropout).temperature[0].T for count in counts]
    return torch.cat(profiles).reshape(samples, *features.shape[:2]).numpy(force=True)
