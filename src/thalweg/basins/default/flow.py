"""The default forward model: LSTMs joined with the run of each basin's own equation.

The first of every three members is given that run as an input, and learns quickly. The others see
the weather alone, and are averaged with it. Unlike members err differently, so their mean gains.
"""

from pathlib import Path

import numpy as np
import torch
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.default import equations as bucket
from thalweg.basins.default.embedding import without_withheld
from thalweg.basins.settings import Forward
from thalweg.basins.variables import WEATHER
from thalweg.core.stored import Weights

EQUATION_SHARE = 0.2
WEATHER_INPUTS = len(WEATHER) + 1


def inputs(basins: xr.Dataset, embedded: xr.Dataset, attributes: np.ndarray) -> forward.Inputs:
    """From the weather in `basins`; their flow is not read. The equation's flow comes right after
    the weather."""
    unit = torch.tensor(embedded["deviation"].values + forward.QUIET, dtype=torch.float32)
    states = torch.tensor(bucket.simulate(basins, embedded))
    flow, water, runoff, _ = states.unbind(-1)
    relative = torch.stack([flow, runoff], dim=-1) / unit[:, None, None]
    roots = (states / unit[:, None, None]).sqrt()
    daily = torch.cat([forward.weather_inputs(basins), relative, roots, water[..., None]], dim=-1)
    static = np.concatenate([attributes, embedded["embedding"].values], axis=1)
    return forward.Inputs(daily, torch.tensor(static, dtype=torch.float32), unit)


def fit(
    basins: xr.Dataset,
    embedded: xr.Dataset,
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    flow = without_withheld(basins)["flow"].values
    given = inputs(basins, embedded, basins["attributes"].values)
    return forward.fit(
        given if member % 3 == 0 else _weather(given), flow, member, settings, checkpoint
    )


def simulate(members: list[Weights], given: forward.Inputs) -> np.ndarray:
    """(member, basin, time) in mm/day."""
    equation = (given.unit[:, None] * given.daily[..., WEATHER_INPUTS]).numpy(force=True)

    def flow_of(member: Weights) -> np.ndarray:
        if len(member["daily_scale.mean"]) > WEATHER_INPUTS:
            return forward.simulate(member, given)
        learnt = forward.simulate(member, _weather(given))
        return learnt + EQUATION_SHARE * (equation - learnt)

    return np.stack(list(map(flow_of, members)))


def _weather(given: forward.Inputs) -> forward.Inputs:
    return given._replace(daily=given.daily[..., :WEATHER_INPUTS])
