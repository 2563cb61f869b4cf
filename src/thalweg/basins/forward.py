"""The forward LSTM: daily inputs and a basin's static numbers → flow."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import xarray as xr
from torch import Tensor, nn
from torch.nn.functional import huber_loss

from thalweg.basins.settings import Forward
from thalweg.basins.variables import WEATHER
from thalweg.core.stored import Weights
from thalweg.nn.sequence import LSTM, Standardise, flushed_denormals, seeded, windows
from thalweg.nn.training import export, restore, train

SCORED_DAYS = 270  # of a window; scoring many, not the last alone, is what makes training cheap
CODE = 16  # numbers that the static inputs are reduced to
QUIET = 0.1  # mm/day added to a basin's deviation, so that a dry stream's errors do not dominate
STEEPNESS = 0.2  # of the output, so that bounded cells can reach a flood
WEIGHT_DECAY = 0.1
BASINS_AT_ONCE = 32


class Inputs(NamedTuple):
    """`daily` is (basin, time, input) and `static` (basin, input). The network gives the flow in
    multiples of `unit` (basin,)."""

    daily: Tensor
    static: Tensor
    unit: Tensor


class Network(nn.Module):
    def __init__(self, daily: int, static: int, units: int) -> None:
        super().__init__()
        self.daily_scale, self.static_scale = Standardise(daily), Standardise(static)
        self.code = nn.Sequential(nn.Linear(static, 64), nn.Tanh(), nn.Linear(64, CODE))
        self.lstm = LSTM(daily + CODE, units, longest_memory=60)
        self.head = nn.Linear(units, 1)

    def forward(self, daily: Tensor, static: Tensor, dropout: float = 0) -> Tensor:
        """(time, basin) from standardised (time, basin, input) and (basin, input)."""
        code = self.code(static).expand(len(daily), -1, -1)
        states = self.lstm(torch.cat([daily, code], dim=-1))[0]
        if dropout:
            states = states * nn.functional.dropout(torch.ones_like(states[0]), dropout)
        output = self.head(states)[..., 0]
        return output + STEEPNESS * output * output.abs()


def weather_inputs(basins: xr.Dataset) -> Tensor:
    columns = [*(basins[name].values for name in WEATHER), np.sqrt(basins["rain"].values)]
    return torch.tensor(np.stack(columns, axis=-1), dtype=torch.float32)


def deviation_of(flow: np.ndarray) -> Tensor:
    return torch.tensor(np.nanstd(flow, axis=-1) + QUIET, dtype=torch.float32)


def fit(
    inputs: Inputs, flow: np.ndarray, member: int, settings: Forward, checkpoint: Path | None = None
) -> Weights:
    """On a Huber loss of the errors in each basin's own deviations, which is close to its NSE."""
    with seeded(settings.seed, member):
        network = Network(inputs.daily.shape[-1], inputs.static.shape[-1], settings.units)
    network.daily_scale.fit(inputs.daily)
    network.static_scale.fit(inputs.static)
    daily, static = network.daily_scale(inputs.daily), network.static_scale(inputs.static)
    deviation = deviation_of(flow)
    target = torch.tensor(flow, dtype=torch.float32) / deviation[:, None]
    target[inputs.daily.isnan().any(dim=-1)] = torch.nan
    length = min(settings.wind_up + SCORED_DAYS, daily.shape[1])
    wind_up = min(settings.wind_up, length // 2)
    # Windows are drawn by the middle of their scored days, which has an observation.
    centres = target.isfinite().nonzero()

    def loss(step: int) -> Tensor:
        with seeded(settings.seed, member, step):
            basins, days = centres[torch.randint(len(centres), (settings.batch,))].T
            starts = (days - (length + wind_up) // 2).clamp(0, daily.shape[1] - length)
            x = _blurred(windows(daily, basins, starts, length), settings.daily_noise)
            output = network(x, _blurred(static[basins], settings.static_noise), settings.dropout)
        wanted = windows(target, basins, starts, length)[wind_up:]
        predicted = output[wind_up:] * (inputs.unit / deviation)[basins]
        errors = huber_loss(predicted, wanted.nan_to_num(), reduction="none", delta=2.0)
        return (errors * wanted.isfinite()).mean()[None]

    with flushed_denormals():
        train(network, loss, settings.steps, settings.learning_rate, None, checkpoint, WEIGHT_DECAY)
    return export(network)


@torch.no_grad()
def simulate(weights: Weights, inputs: Inputs) -> np.ndarray:
    """(basin, time) in mm/day."""
    with seeded(0):
        units = weights["head.weight"].shape[1]
        network = Network(inputs.daily.shape[-1], inputs.static.shape[-1], units)
    restore(network, weights)
    batches = zip(
        inputs.daily.split(BASINS_AT_ONCE), inputs.static.split(BASINS_AT_ONCE), strict=True
    )
    outputs = [
        network(network.daily_scale(daily).transpose(0, 1), network.static_scale(static)).T
        for daily, static in batches
    ]
    return (inputs.unit[:, None] * torch.cat(outputs)).clamp(min=0).numpy(force=True)


def _blurred(values: Tensor, deviation: float) -> Tensor:
    return values + deviation * torch.randn_like(values) if deviation else values
