"""The forward LSTM: daily inputs and a basin's static numbers → flow.

An optional input is NaN where it is absent, and the network is told that it is.
"""

from collections.abc import Mapping

import numpy as np
import torch
import xarray as xr
from torch import Tensor, nn

from thalweg.basins.variables import WEATHER, daily_range, given, temperature
from thalweg.core.stored import Weights
from thalweg.nn.sequence import LSTM, Cells, Standardise, seeded
from thalweg.nn.training import restore

CODE = 16  # numbers that the static inputs are reduced to
QUIET = 0.1  # mm/day added to a basin's scale, so that a dry stream's errors do not dominate
STEEPNESS = 0.2  # of the output, so that bounded cells can reach a flood
WEATHER_INPUTS = [*WEATHER, "root_rain"]  # the paper's
# What a network that can be updated is told of the last observed flow, after its other inputs.
LAST_SEEN = ["last_flow", "root_last_flow", "last_error", "freshness"]
REMEMBERED = 30  # days, after which an observed flow is no longer an input
TWIN = "twin/"  # begins the names of the weights of a network's twin for forecasts

Daily = Mapping[str, np.ndarray]


class Flagged(Standardise):
    """Adds whether each of the `optional` inputs is there. One that it never saw is ignored."""

    optional: Tensor

    def __init__(self, size: int, optional: list[int]) -> None:
        super().__init__(size)
        self.register_buffer("optional", torch.tensor(optional, dtype=torch.long))
        self.outputs = size + len(optional)

    def fit(self, values: Tensor) -> None:
        super().fit(values)
        self.deviation[values.flatten(end_dim=-2).isnan().all(0)] = torch.inf

    def forward(self, values: Tensor) -> Tensor:
        is_there = (values[..., self.optional] + self.deviation[self.optional]).isfinite()
        return torch.cat([super().forward(values), is_there], dim=-1)


class Network(nn.Module):
    """If it `is_updated`, a share of the last observed flow passes straight to the output."""

    def __init__(self, daily: Flagged, static: Flagged, units: int, is_updated: bool) -> None:
        super().__init__()
        self.daily_scale, self.static_scale, self.is_updated = daily, static, is_updated
        self.code = nn.Sequential(nn.Linear(static.outputs, 64), nn.Tanh(), nn.Linear(64, CODE))
        self.lstm = LSTM(daily.outputs + CODE, units, longest_memory=60)
        self.head = nn.Linear(units, 1 + is_updated)

    def forward(
        self, daily: Tensor, static: Tensor, cells: Cells | None = None, dropout: float = 0
    ) -> tuple[Tensor, Cells]:
        """(time, basin) from (time, basin, input) and (basin, input)."""
        states, cells = self.lstm.advance(self.encoded(daily, static), cells)
        if dropout:
            states = states * nn.functional.dropout(torch.ones_like(states[0]), dropout)
        return self.flow(states, daily), cells

    def encoded(self, daily: Tensor, static: Tensor) -> Tensor:
        code = self.code(self.static_scale(static)).expand(*daily.shape[:2], -1)
        return torch.cat([self.daily_scale(daily), code], dim=-1)

    def flow(self, states: Tensor, daily: Tensor) -> Tensor:
        output = self.head(states)
        flow = output[..., 0] + STEEPNESS * output[..., 0] * output[..., 0].abs()
        if not self.is_updated:
            return flow
        last = daily[..., -len(LAST_SEEN)]
        return flow + last.nan_to_num() * output[..., 1].sigmoid()

    @torch.no_grad()
    def advance(
        self, daily: np.ndarray, static: np.ndarray, cells: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each trace of `daily` (trace, time, input) with each draw of `static` (draw, input).
        Gives the output (trace, draw, time), and the `cells` (trace, draw, 2, cell) after it."""
        shape = len(daily), len(static)
        x = tensor(daily).repeat_interleave(len(static), dim=0).transpose(0, 1)
        before = None
        if cells is not None:
            hidden, cell = tensor(cells).flatten(0, 1).transpose(0, 1).contiguous()
            before = hidden[None], cell[None]
        output, after = self(x, tensor(static).repeat(len(daily), 1), before)
        return (
            output.T.unflatten(0, shape).numpy(force=True),
            torch.cat(after).transpose(0, 1).unflatten(0, shape).numpy(force=True),
        )


def weather_inputs(weather: xr.Dataset) -> dict[str, np.ndarray]:
    """All that any network may take of it. `shortwave` only stands in for `radiation`."""
    daily = {name: given(weather, name) for name in [*WEATHER, "shortwave", "rain_2"]}
    air = temperature(weather)
    return daily | {
        "root_rain": np.sqrt(daily["rain"]),
        "root_rain_2": np.sqrt(daily["rain_2"]),
        "shortwave": np.where(np.isnan(daily["radiation"]), daily["shortwave"], np.nan),
        "temperature": air,
        "daily_range": daily_range(weather),
        "warmer_2": given(weather, "temperature_2") - air,
    }


def last_seen(flow: Tensor, simulated: Tensor) -> Tensor:
    """`LAST_SEEN` (time, trace, input), from the observed and the feed's flow (time, trace). A day
    knows only those before it."""
    day = torch.arange(len(flow))[:, None]
    latest = torch.where(flow.isfinite(), day, -REMEMBERED - 1).cummax(0).values.roll(1, 0)
    latest[0] = -REMEMBERED - 1
    last, then = (series.gather(0, latest.clamp(min=0)) for series in (flow, simulated))
    inputs = [last, last.sqrt(), last.sqrt() - then.sqrt(), 1 / (day - latest)]
    return torch.stack(inputs, -1).where((day - latest <= REMEMBERED)[..., None], torch.nan)


def stacked(daily: Daily, names: list[str]) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*(daily[name] for name in names)), -1, dtype="float32")


def scale_of(flow: np.ndarray) -> np.ndarray:
    return np.nanstd(flow, axis=-1) + QUIET


def load(weights: Weights) -> Network:
    """In format 1, no input is optional."""
    parts = ("daily_scale", "static_scale")
    weights = {name: values for name, values in weights.items() if not name.startswith(TWIN)}
    weights = {f"{part}.optional": np.empty(0, int) for part in parts} | weights
    daily, static = (
        Flagged(len(weights[f"{part}.mean"]), weights[f"{part}.optional"].tolist())
        for part in parts
    )
    outputs, units = weights["head.weight"].shape
    with seeded(0):
        network = Network(daily, static, units, is_updated=outputs > 1)
    restore(network, weights)
    return network


def load_twin(weights: Weights) -> Network | None:
    """The network that forecasts. Without a twin it is the same one, if that can be updated."""
    network = load(weights | {k.removeprefix(TWIN): v for k, v in weights.items() if TWIN in k})
    return network if network.is_updated else None


def tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
