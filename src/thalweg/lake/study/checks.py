"""Further tests of the default, each on the first run of a saved model."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.datasets import field_lakes
from thalweg.lake import fitted, stratification, summary
from thalweg.lake.casts import Casts, regrid
from thalweg.lake.default.model import Profiler
from thalweg.lake.study.fitting import SUMMER, periods
from thalweg.report.metrics import plain
from thalweg.uq.intervals import interval
from thalweg.uq.prediction import predict, simulate
from thalweg.uq.scores import coverage, rmse

FORTNIGHT = 14  # days
FEWEST_DEPTHS = 5  # of a cast whose thermocline counts

Scores = dict[str, Any]  # by model and metric


def summer_only(lake: xr.Dataset, saved: Path, test_from: date, samples: int) -> Scores:
    """Of a model that saw summers alone, in the test period's other months."""
    test = periods(lake, test_from)[1]
    days, casts = test[~lake.indexes["time"].month[test.day].isin(SUMMER)].by_cast()
    result = fitted.predict_on(_first_run(saved), lake, days, samples, 0)
    return {"thalweg": _pooled(result, casts)}


def filling(lake: xr.Dataset, saved: Path, test_from: date, samples: int) -> Scores:
    """Test casts a fortnight apart are given, and all other test observations are scored."""
    model, (days, casts) = _first_run(saved), periods(lake, test_from)[1].by_cast()
    is_given = fortnightly(days)[casts.day]
    given, scored = casts[is_given], casts[~is_given]
    result = model.through(simulate(model, lake).isel(time=days), given, samples, 0)
    linear = interpolated(given, scored, days)
    return {
        "thalweg": _pooled(result, scored),
        "linear": {"count": len(linear), "rmse_pooled": float(rmse(linear, scored.temperature))},
    }


def thermocline(lake: xr.Dataset, saved: Path, test_from: date, samples: int) -> Scores:
    """Against that of each test cast that has one, at the cast's own depths."""
    test, whole = periods(lake, test_from)[1], fitted.load(saved)
    days = np.arange(test.day[0], test.day[-1] + 1)
    result = fitted.predict_on(whole.runs[0], lake, days, samples, 0)
    found = stratification.thermocline_of(
        stratification.derived(result, whole.contents.coldest_day)
    )
    observed = pd.Series(
        {
            day - days[0]: float(stratification.thermocline(cast.temperature, cast.depth))
            for day in np.unique(test.day)
            if len((cast := test[test.day == day]).day) >= FEWEST_DEPTHS
        }
    ).dropna()
    lower, upper = found[["lower", "upper"]].to_numpy()[observed.index.astype(int)].T
    inside = (lower <= observed) & (observed <= upper)
    width = pd.Series(upper - lower).median()
    return plain({"thalweg": {"count": len(inside), "coverage": inside.mean(), "width": width}})


def ice(lake: xr.Dataset, saved: Path, test_from: date, samples: int, dates: Path) -> Scores:
    """Each observed date against the nearest that is modelled. No fit sees the `dates`."""
    whole, observed, scores = fitted.load(saved), field_lakes.ice_dates(dates), {}
    found = summary.ice_dates(predict(whole.runs[0], lake, samples), whole.contents.coldest_day)
    for event, times in observed.groupby("event")["time"]:
        modelled = found[str(event)].dropna().to_numpy()
        apart = np.abs(times.to_numpy()[:, None] - modelled) / np.timedelta64(1, "D")
        errors = pd.DataFrame(apart, times).min(axis="columns")
        scores[f"{event}_mae"] = errors[errors.index >= np.datetime64(test_from)].mean()
        scores[f"{event}_mae_all"] = errors.mean()
    return plain({"thalweg": scores})


def fortnightly(days: np.ndarray) -> np.ndarray:
    """Which of the sorted `days` are the first, or the first a fortnight or more after one."""
    chosen, row = np.zeros(len(days), bool), 0
    while row < len(days):
        chosen[row] = True
        row = int(np.searchsorted(days, days[row] + FORTNIGHT))
    return chosen


def interpolated(given: Casts, wanted: Casts, days: np.ndarray) -> np.ndarray:
    """Linearly in depth, then in time, and constant beyond the ends. Both count the `days`."""
    depths, rows = np.unique(np.r_[given.depth, wanted.depth]), np.unique(given.day)
    casts = (given[given.day == row] for row in rows)
    profiles = np.stack([np.interp(depths, cast.depth, cast.temperature) for cast in casts], axis=1)
    return wanted.picker(depths)(regrid(profiles, days[rows], days).T)


def _first_run(saved: Path) -> Profiler:
    model = fitted.load(saved).runs[0]
    assert isinstance(model, Profiler)
    return model


def _pooled(result: xr.Dataset, casts: Casts) -> dict[str, float]:
    pick, observed = casts.picker(result["depth"].values), casts.temperature
    lower, upper = interval(pick(result["samples"].values))
    return {
        "count": len(observed),
        "rmse_pooled": float(rmse(pick(result["temperature"].values), observed)),
        "coverage": float(coverage(lower, upper, observed)),
    }
