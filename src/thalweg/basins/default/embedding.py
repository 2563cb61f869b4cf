"""What the training years say about each basin, for the default forward model."""

import numpy as np
import xarray as xr

from thalweg.basins.default.equations import calibrate
from thalweg.basins.default.signatures import signatures
from thalweg.basins.forward import scale_of
from thalweg.basins.variables import YEAR

EVERY = 4  # one basin in so many has a year withheld


def withheld(basins: xr.Dataset) -> np.ndarray:
    """(basin, time): the flows that the default forward model is not fitted to, so that they can
    show how much wider than its training errors its intervals must be. Never a first year, which
    lacks its spin-up, and never from a record of under three."""
    rank = basins["flow"].notnull().cumsum("time").values - 1
    years, index = (rank[:, -1:] + 1) // YEAR, np.arange(len(rank))[:, None]
    year = 1 + (index // EVERY) % np.maximum(years - 1, 1)
    return (index % EVERY == 1) & (years >= 3) & (rank // YEAR == year)


def without_withheld(basins: xr.Dataset) -> xr.Dataset:
    return basins.assign(flow=basins["flow"].where(~withheld(basins)))


def embed(basins: xr.Dataset) -> xr.Dataset:
    """Each basin's `equation` as JSON, the `unit` of its flow, and its `embedding`: where the
    equation's parameters lie in their ranges, and its signatures."""
    basins = without_withheld(basins)
    equations = calibrate(basins)
    numbers = [equations["position"], signatures(basins).rename(signature="number")]
    return xr.Dataset(
        {
            "equation": equations["equation"],
            "unit": ("basin", scale_of(basins["flow"].values)),
            "embedding": xr.concat(numbers, "number"),
        }
    )
