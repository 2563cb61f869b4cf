"""The default's forward networks: LSTMs joined with the run of each basin's own equation.

The first of every three members is given that run as an input, and learns quickly. The others see
the weather alone, and are averaged with it. Unlike members err differently, so their mean gains.
"""

from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.default.embedding import without_withheld
from thalweg.basins.default.equations import EQUATION_INPUTS, EquationFeed
from thalweg.basins.forward import WEATHER_INPUTS
from thalweg.basins.gauge import FEED_FLOW, inputs_over
from thalweg.basins.settings import Forward
from thalweg.core.stored import Weights

DAILY = [[*WEATHER_INPUTS, *EQUATION_INPUTS], WEATHER_INPUTS, WEATHER_INPUTS]
EQUATION_SHARE = 0.2


def fit(
    basins: xr.Dataset,
    embedded: xr.Dataset,
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    names, daily = DAILY[member % len(DAILY)], forward.weather_inputs(basins)
    if FEED_FLOW in names:
        daily |= _equation_inputs(basins, embedded)
    static = np.concatenate([basins["attributes"], embedded["embedding"]], axis=1)
    inputs = forward.Inputs({name: daily[name] for name in names}, static, embedded["unit"].values)
    flow = without_withheld(basins)["flow"].values
    return forward.fit(inputs, flow, member, settings, checkpoint)


def equation_share(daily: list[str]) -> float:
    return 0 if FEED_FLOW in daily else EQUATION_SHARE


def _equation_inputs(basins: xr.Dataset, embedded: xr.Dataset) -> dict[str, np.ndarray]:
    daily = {name: np.empty(basins["flow"].shape, "float32") for name in EQUATION_INPUTS}
    for i in range(basins.sizes["basin"]):
        record = basins.isel(basin=i)
        found = inputs_over(record, EquationFeed(record, embedded.isel(basin=i)))
        for name, values in daily.items():
            values[i] = found[name][0]
    return daily
