"""Reduces one run's sampled profiles to what scores and figures need."""

from datetime import date

import numpy as np
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.uq.intervals import LEVELS, calibration, interval
from thalweg.uq.scores import crps, rmse
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency


def summarise(samples: np.ndarray, test: xr.Dataset, example_date: date | None) -> xr.Dataset:
    """From samples (sample, time, depth) on the dates of `test`; whole on `example_date` only."""
    observed = test["temperature"].values
    example = _example_index(test, example_date)
    lower, upper = interval(samples)
    fields = {
        "central": samples.mean(axis=0),
        "deviation": samples.std(axis=0),
        "lower": lower,
        "upper": upper,
        "crps": crps(samples, observed),
    }
    celsius = {"units": "degC"}
    return xr.Dataset(
        {
            **{k: (("time", "depth"), v.astype("float32"), celsius) for k, v in fields.items()},
            "rmse_sample": ("sample", rmse(samples, observed, axis=-1).mean(axis=-1), celsius),
            "inconsistency_sample": ("sample", inconsistency(samples)),
            "inconsistency_sample_strict": ("sample", inconsistency(samples, STRICT_TOLERANCE)),
            "inside": ("nominal", calibration(samples, observed)),
            "example": (("sample", "depth"), samples[:, example].copy(), celsius),
        },
        coords={
            "time": test["time"],
            "depth": test["depth"],
            "nominal": LEVELS,
            "example_date": test["time"].values[example],
        },
    )


def _example_index(test: xr.Dataset, example_date: date | None) -> int:
    """Without a date, the most strongly stratified one."""
    if example_date is None:
        return int(np.nanargmax(test["temperature"].std("depth").values))
    distance = np.abs(test["time"].values - np.datetime64(example_date))
    if distance.min() > np.timedelta64(0, "D"):
        nearest = test.indexes["time"][distance.argmin()]
        raise InputError(f"example_date {example_date} has no profile; try {nearest:%Y-%m-%d}")
    return int(distance.argmin())
