"""Free simulations of the test years, with what the scores need of their samples."""

from collections.abc import Iterable

import numpy as np
import xarray as xr

from thalweg.basins.gauge import Gauge
from thalweg.basins.variables import weather_in
from thalweg.uq.flow import PREDICTED
from thalweg.uq.intervals import LEVELS, calibration, interval
from thalweg.uq.prediction import predict
from thalweg.uq.scores import coverage, crps, nse


def simulate(gauges: Iterable[Gauge], test: xr.Dataset, samples: int) -> xr.Dataset:
    """By basin. The gauges are bound to the training years."""
    return xr.concat([_summary(g, test, samples, seed) for seed, g in enumerate(gauges)], "basin")


def _summary(gauge: Gauge, test: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
    basin = test.sel(basin=gauge.record["basin"].item())
    found, observed = predict(gauge, basin[weather_in(basin)], samples, seed), basin["flow"].values
    drawn, networks = found["samples"].values, found["networks"].values
    summary = found[PREDICTED].assign(crps=("time", crps(drawn, observed))).astype("float32")
    summary["member_nse"] = "member", nse(networks[:, 0], observed, axis=-1)
    summary["inside"] = "nominal", calibration(drawn, observed)
    if found.sizes["draw"] > 1:
        lower, upper = interval(np.concatenate(networks[:, 1:]))
        summary["coverage_attributes"] = coverage(lower, upper, observed)
    return summary.assign_coords(basin=basin["basin"].item(), nominal=LEVELS)
