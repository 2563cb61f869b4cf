"""The default forward model: LSTMs that are also given the run of each basin's own equation."""

from pathlib import Path

import numpy as np
import torch
import xarray as xr

from thalweg.basins import bucket, forward
from thalweg.basins.embedding import without_withheld
from thalweg.basins.forward_settings import Forward
from thalweg.weights import Weights


def inputs(basins: xr.Dataset, embedded: xr.Dataset, attributes: np.ndarray) -> forward.Inputs:
    """From the weather in `basins`; their flow is not read."""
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
    if member % 2:  # from the weather alone: unlike members err differently, so their mean gains
        given = given._replace(daily=forward.weather_inputs(basins))
    return forward.fit(given, flow, member, settings, checkpoint)
