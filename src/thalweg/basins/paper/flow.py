"""The paper's forward model: an LSTM on the weather and one source of attributes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.basins import forward, forward_fit
from thalweg.basins.errors import errors_of
from thalweg.basins.gauge import BoundNetwork, Gauge, WeatherFeed
from thalweg.basins.settings import Forward
from thalweg.core.stored import Weights

UNIT = 2.0  # mm/day for every basin: a basin's own would tell the network of its flow


def static_inputs(estimates: xr.Dataset, draws: int) -> np.ndarray:
    """(basin, draw, attribute): the estimate, and then `draws` of its samples."""
    samples = estimates["samples"].transpose("basin", "sample", ...).values[:, :draws]
    return np.concatenate([estimates["value"].values[:, None], samples], axis=1)


def fit(
    basins: xr.Dataset,
    static: np.ndarray,
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    """`static` is (basin, input)."""
    daily = forward.stacked(forward.weather_inputs(basins), forward.WEATHER_INPUTS)
    examples = forward_fit.Examples(daily, static, basins["flow"].values, np.full(len(daily), UNIT))
    return forward_fit.fit([lambda: examples], member, settings, checkpoint)


def bind(
    basins: xr.Dataset, members: list[Weights], statics: list[np.ndarray], daily: list[str]
) -> Iterator[Gauge]:
    """Each member has its own `statics`, by (basin, draw, input)."""
    networks = list(map(forward.load, members))
    for i in range(basins.sizes["basin"]):
        pairs = zip(networks, statics, strict=True)
        bound = [BoundNetwork(network, daily, static[i]) for network, static in pairs]
        gauge = Gauge(basins.isel(basin=i), WeatherFeed(), bound, UNIT)
        yield replace(gauge, errors=errors_of(gauge.simulated(), gauge.record["flow"].values))
