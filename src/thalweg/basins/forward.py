"""The forward LSTM: daily inputs and a basin's static numbers → flow."""

from collections.abc import Mapping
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
from thalweg.nn.sequence import LSTM, Cells, Standardise, flushed_denormals, seeded, windows
from thalweg.nn.training import export, restore, train

SCORED_DAYS = 270  # of a window; scoring many, not the last alone, is what makes training cheap
CODE = 16  # numbers that the static inputs are reduced to
QUIET = 0.1  # mm/day added to a basin's scale, so that a dry stream's errors do not dominate
STEEPNESS = 0.2  # of the output, so that bounded cells can reach a flood
WEIGHT_DECAY = 0.1
WEATHER_INPUTS = [*WEATHER, "root_rain"]

Daily = Mapping[str, np.ndarray]


class Inputs(NamedTuple):
    """`daily` has each input by (basin, time), and `static` is (basin, input). The network gives
    the flow in multiples of `unit` (basin,)."""

    daily: Daily
    static: np.ndarray
    unit: np.ndarray


class Network(nn.Module):
    def __init__(self, daily: int, static: int, units: int) -> None:
        super().__init__()
        self.daily_scale, self.static_scale = Standardise(daily), Standardise(static)
        self.code = nn.Sequential(nn.Linear(static, 64), nn.Tanh(), nn.Linear(64, CODE))
        self.lstm = LSTM(daily + CODE, units, longest_memory=60)
        self.head = nn.Linear(units, 1)

    def forward(
        self, daily: Tensor, static: Tensor, cells: Cells | None = None, dropout: float = 0
    ) -> tuple[Tensor, Cells]:
        """(time, basin) from standardised (time, basin, input) and (basin, input)."""
        code = self.code(static).expand(len(daily), -1, -1)
        states, cells = self.lstm.advance(torch.cat([daily, code], dim=-1), cells)
        if dropout:
            states = states * nn.functional.dropout(torch.ones_like(states[0]), dropout)
        output = self.head(states)[..., 0]
        return output + STEEPNESS * output * output.abs(), cells

    @torch.no_grad()
    def advance(
        self, daily: np.ndarray, static: np.ndarray, cells: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each trace of `daily` (trace, time, input) with each draw of `static` (draw, input).
        Gives the output (trace, draw, time), and the `cells` (trace, draw, 2, cell) after it."""
        shape = len(daily), len(static)
        x = self.daily_scale(_tensor(daily)).repeat_interleave(len(static), dim=0).transpose(0, 1)
        before = None
        if cells is not None:
            hidden, cell = _tensor(cells).flatten(0, 1).transpose(0, 1).contiguous()
            before = hidden[None], cell[None]
        output, after = self(x, self.static_scale(_tensor(static)).repeat(len(daily), 1), before)
        return (
            output.T.unflatten(0, shape).numpy(force=True),
            torch.cat(after).transpose(0, 1).unflatten(0, shape).numpy(force=True),
        )


def weather_inputs(weather: xr.Dataset) -> dict[str, np.ndarray]:
    daily = {name: weather[name].values for name in WEATHER}
    return daily | {"root_rain": np.sqrt(daily["rain"])}


def stacked(daily: Daily, names: list[str]) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*(daily[name] for name in names)), -1, dtype="float32")


def scale_of(flow: np.ndarray) -> np.ndarray:
    return np.nanstd(flow, axis=-1) + QUIET


def fit(
    inputs: Inputs, flow: np.ndarray, member: int, settings: Forward, checkpoint: Path | None = None
) -> Weights:
    """On a Huber loss of the errors in each basin's standard deviations, which is close to its
    NSE."""
    given, static = _tensor(stacked(inputs.daily, list(inputs.daily))), _tensor(inputs.static)
    with seeded(settings.seed, member):
        network = Network(given.shape[-1], static.shape[-1], settings.units)
    network.daily_scale.fit(given)
    network.static_scale.fit(static)
    daily, static = network.daily_scale(given), network.static_scale(static)
    scale, unit = _tensor(scale_of(flow)), _tensor(inputs.unit)
    target = _tensor(flow) / scale[:, None]
    target[given.isnan().any(dim=-1)] = torch.nan
    length = min(settings.wind_up + SCORED_DAYS, daily.shape[1])
    spin_up = min(settings.wind_up, length // 2)
    # Windows are drawn by the middle of their scored days, which has an observation.
    centres = target.isfinite().nonzero()

    def loss(step: int) -> Tensor:
        with seeded(settings.seed, member, step):
            basins, days = centres[torch.randint(len(centres), (settings.batch,))].T
            starts = (days - (length + spin_up) // 2).clamp(0, daily.shape[1] - length)
            x = _blurred(windows(daily, basins, starts, length), settings.daily_noise)
            known = _blurred(static[basins], settings.static_noise)
            output, _ = network(x, known, dropout=settings.dropout)
        wanted = windows(target, basins, starts, length)[spin_up:]
        predicted = output[spin_up:] * (unit / scale)[basins]
        errors = huber_loss(predicted, wanted.nan_to_num(), reduction="none", delta=2.0)
        return (errors * wanted.isfinite()).mean()[None]

    with flushed_denormals():
        train(network, loss, settings.steps, settings.learning_rate, None, checkpoint, WEIGHT_DECAY)
    return export(network)


def load(weights: Weights) -> Network:
    daily, static = (len(weights[f"{part}_scale.mean"]) for part in ("daily", "static"))
    with seeded(0):
        network = Network(daily, static, units=weights["head.weight"].shape[1])
    restore(network, weights)
    return network


def _blurred(values: Tensor, noise: float) -> Tensor:
    return values + noise * torch.randn_like(values) if noise else values


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
