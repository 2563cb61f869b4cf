"""The paper's forward model: an LSTM on the weather and one source of attributes."""

from pathlib import Path

import numpy as np
import torch
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.settings import Forward
from thalweg.basins.study.splits import Split, held_out
from thalweg.core.stored import Weights

UNIT = 2.0  # mm/day for every basin: a basin's own would tell the network of its flow


def static_inputs(
    basins: xr.Dataset,
    source: str,
    estimates: xr.Dataset | None = None,
    embedded: xr.Dataset | None = None,
    draw: int | None = None,
) -> np.ndarray:
    """(basin, input): "observed" attributes, "none", or an inverse model's `estimates`, of which
    `draw` picks a sample. The default inverse model adds its embedding."""
    if estimates is None:
        return basins["attributes"].values * (source == "observed")
    values = estimates["value"] if draw is None else estimates["samples"].isel(sample=draw)
    return np.concatenate([values, *([embedded["embedding"]] if embedded else [])], axis=1)


def inputs(basins: xr.Dataset, static: np.ndarray) -> forward.Inputs:
    daily = forward.weather_inputs(basins)
    units = torch.full((len(daily),), UNIT)
    return forward.Inputs(daily, torch.tensor(static, dtype=torch.float32), units)


def fit(
    basins: xr.Dataset,
    source: str,
    split: Split,
    member: int,
    settings: Forward,
    estimates: xr.Dataset | None = None,
    embedded: xr.Dataset | None = None,
    checkpoint: Path | None = None,
) -> Weights:
    rows = ~held_out(basins.sizes["basin"], split)
    static, basins = (
        static_inputs(basins, source, estimates, embedded)[rows],
        basins.isel(basin=rows),
    )
    return forward.fit(inputs(basins, static), basins["flow"].values, member, settings, checkpoint)
