"""The steps that run a saved model through the test period."""

from datetime import date
from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.lake import fitted, stratification
from thalweg.lake.casts import Casts
from thalweg.lake.study.fitting import periods
from thalweg.uq.intervals import LEVELS, calibration, interval
from thalweg.uq.scores import crps
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency

CELSIUS = {"units": "degC"}


def sample(
    lake: xr.Dataset,
    saved: Path,
    test_from: date,
    samples: int,
    seed: int,
    example_date: date | None,
) -> xr.Dataset:
    """The summary of each run's samples on the observed dates."""
    days, casts = periods(lake, test_from)[1].by_cast()
    summaries = [
        summarise(fitted.predict_on(model, lake, days, samples, seed + run), casts, example_date)
        for run, model in enumerate(fitted.load(saved).runs)
    ]
    return xr.concat(summaries, "run")


def section(
    lake: xr.Dataset, saved: Path, test_from: date, samples: int, names: dict[str, str]
) -> xr.Dataset:
    """The first run on every test day: its profiles, thermocline and seasons of stratification."""
    whole, first = fitted.load(saved), np.datetime64(test_from)
    result = fitted.predict_on(
        whole.runs[0], lake, np.flatnonzero(lake["time"] >= first), samples, 0
    )
    observed = lake["observed"][(lake["observed_time"] >= first).values]
    derived = stratification.derived(result, whole.contents.coldest_day)
    return derived.assign(temperature=result["temperature"], observed=observed).assign_attrs(names)


def summarise(result: xr.Dataset, casts: Casts, example_date: date | None) -> xr.Dataset:
    """What scores and figures need of a `result` on the days of the `casts`. Errors are taken at
    each observation's own depth, and the samples are kept whole on `example_date` only."""
    central, samples = result["temperature"].values, result["samples"].values
    pick, observed = casts.picker(result["depth"].values), casts.temperature
    drawn, example = pick(samples), _example_index(result, casts, example_date)
    lower, upper = interval(drawn)
    fields = {
        "estimate": pick(central),
        "spread": drawn.std(axis=0),
        "lower": lower,
        "upper": upper,
        "crps": crps(drawn, observed),
    }
    return xr.Dataset(
        {
            **{name: ("observation", values, CELSIUS) for name, values in fields.items()},
            "central": (("time", "depth"), central, CELSIUS),
            "rmse_sample": ("sample", [casts.rmse(values) for values in drawn], CELSIUS),
            "inconsistency_sample": ("sample", inconsistency(samples)),
            "inconsistency_sample_strict": ("sample", inconsistency(samples, STRICT_TOLERANCE)),
            "inside": ("nominal", calibration(drawn, observed)),
            "example": (("sample", "depth"), samples[:, example].copy(), CELSIUS),
        },
        coords={
            "time": result["time"],
            "depth": result["depth"],
            "nominal": LEVELS,
            "example_date": result["time"].values[example],
        },
    )


def _example_index(result: xr.Dataset, casts: Casts, example_date: date | None) -> int:
    """Without a date, the most strongly stratified one."""
    if example_date is None:
        return int(np.nanstd(casts.gridded(result["depth"].values), axis=1).argmax())
    distance = np.abs(result["time"].values - np.datetime64(example_date))
    if distance.min() > np.timedelta64(0, "D"):
        nearest = result.indexes["time"][distance.argmin()]
        raise InputError(f"example_date {example_date} has no profile; try {nearest:%Y-%m-%d}")
    return int(distance.argmin())
