"""What the training years say about each basin, for the default forward model."""

import numpy as np
import xarray as xr

from thalweg.basins.default import equations as bucket
from thalweg.basins.default.signatures import signatures
from thalweg.basins.variables import YEAR

EVERY = 4  # one basin in so many has a year withheld


def withheld(basins: xr.Dataset) -> np.ndarray:
    """(basin, time): the flows that the default forward model is not fitted to, so that they can
    show how much wider than its training errors its intervals must be. Never a first year, which
    lacks its wind-up, and never from a record of under three."""
    rank = basins["flow"].notnull().cumsum("time").values - 1
    years, index = (rank[:, -1:] + 1) // YEAR, np.arange(len(rank))[:, None]
    year = 1 + (index // EVERY) % np.maximum(years - 1, 1)
    return (index % EVERY == 1) & (years >= 3) & (rank // YEAR == year)


def without_withheld(basins: xr.Dataset) -> xr.Dataset:
    return basins.assign(flow=basins["flow"].where(~withheld(basins)))


def embed(basins: xr.Dataset) -> xr.Dataset:
    """Each basin's bucket `parameters`, its flow's `deviation`, and its `embedding`: where the
    parameters lie in their ranges, and its signatures. A basin's depend on no other basin."""
    basins = without_withheld(basins)
    buckets = bucket.calibrate(basins)
    numbers = np.concatenate([buckets["position"].values, signatures(basins)], axis=1)
    return buckets[["parameters"]].assign(
        embedding=(("basin", "number"), numbers), deviation=basins["flow"].std("time")
    )
