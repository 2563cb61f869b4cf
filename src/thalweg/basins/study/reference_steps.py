"""The paper's forward network on other sources of attributes, to compare its models with: the
"observed" ones, "none", or the default's estimates with its embedding."""

from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.basins.forward import WEATHER_INPUTS
from thalweg.basins.paper import flow
from thalweg.basins.settings import Forward
from thalweg.basins.study import flows
from thalweg.basins.study.splits import held_out
from thalweg.core.stored import Weights


def train_small(
    basins: xr.Dataset,
    source: str,
    run: int,
    small: Forward,
    estimates: xr.Dataset | None = None,
    embedded: xr.Dataset | None = None,
    checkpoint: Path | None = None,
) -> Weights:
    rows = ~held_out(basins, "unseen")
    static = _static_inputs(basins, source, estimates, embedded, 0)[rows, 0]
    return flow.fit(basins.isel(basin=rows), static, run, small, checkpoint)


def simulate(
    training: xr.Dataset,
    test: xr.Dataset,
    source: str,
    members: list[Weights],
    draws: int,
    samples: int,
    estimates: xr.Dataset | None = None,
    embedded: xr.Dataset | None = None,
) -> xr.Dataset:
    """On the unseen basins."""
    rows = held_out(training, "unseen")
    statics = [_static_inputs(training, source, estimates, embedded, draws)[rows]] * len(members)
    gauges = flow.bind(training.isel(basin=rows), members, statics, WEATHER_INPUTS)
    return flows.simulate(gauges, test, samples)


def _static_inputs(
    basins: xr.Dataset,
    source: str,
    estimates: xr.Dataset | None,
    embedded: xr.Dataset | None,
    draws: int,
) -> np.ndarray:
    """(basin, draw, input). Attributes that are not estimated are their own one draw."""
    if estimates is None or embedded is None:
        return (basins["attributes"].values * (source == "observed"))[:, None].repeat(2, axis=1)
    embedding = embedded["embedding"].sel(view="first").values[:, None].repeat(1 + draws, axis=1)
    return np.concatenate([flow.static_inputs(estimates, draws), embedding], axis=-1)
