"""Scores every run on one lake."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake import skill
from thalweg.lake.casts import Casts, process_on
from thalweg.lake.study.fitting import periods
from thalweg.lake.study.sampling import summarise
from thalweg.uq.intervals import gaussian_calibration
from thalweg.uq.scores import coverage, rmse
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency

LEVELS = np.linspace(0, 0.99, 100)
FULL_SEASON = 100  # observations; fewer say too little about coverage


def score(
    lake: xr.Dataset,
    summaries: list[xr.Dataset],
    labels: list[tuple[str, int]],
    test_from: date,
    names: dict[str, str],
    headline_fraction: int,
) -> xr.Dataset:
    """From the `summaries` of each (model, fraction) in `labels`:

    `score` by model, fraction, run and metric, and `glm` by metric; and for the headline fraction,
    pooled over runs, each model's `calibration`, its `example` profiles and its `breakdown`
    by season and depth. `calibration_without_run` leaves each run in turn out of the pool.
    """
    days, casts = periods(lake, test_from)[1].by_cast()
    by_label = dict(zip(labels, summaries, strict=True))
    headline = {m: summary for (m, f), summary in by_label.items() if f == headline_fraction}
    models = pd.Index(list(headline), name="model")

    runs = pd.concat(
        {label: _score_runs(summary, casts) for label, summary in by_label.items()},
        names=["model", "fraction"],
    )
    example = xr.concat([s["example"] for s in headline.values()], models)
    curves = [_calibration(summary, casts.temperature) for summary in headline.values()]
    central = summaries[0]["central"].isel(run=0, drop=True)
    observed = central.copy(data=casts.gridded(central["depth"].values))
    scored = xr.Dataset(
        {
            "breakdown": xr.concat([_breakdown(s, casts) for s in headline.values()], models),
            "score": runs.stack().to_xarray().sel(model=models),
            **xr.concat(curves, models, join="outer").data_vars,
            "inside": xr.concat([s["inside"].mean("run") for s in headline.values()], models),
            "example": example,
            "example_observed": observed.sel(time=example["example_date"], drop=True),
        },
        attrs={**names, "headline_fraction": headline_fraction},
    )
    if "process" in lake:
        process = central.copy(data=process_on(lake, central["depth"].values)[days])
        alone = xr.Dataset({"temperature": process, "samples": process.expand_dims("sample")})
        glm = summarise(alone, casts, None).expand_dims("run")
        scored["glm"] = _score_runs(glm, casts).iloc[0].to_xarray()
    return scored


def _score_runs(summary: xr.Dataset, casts: Casts) -> pd.DataFrame:
    central, estimate, observed = (
        summary["central"].values,
        summary["estimate"].values,
        casts.temperature,
    )
    of_samples = ["rmse_sample", "inconsistency_sample", "inconsistency_sample_strict"]
    scores = {
        "rmse": [casts.rmse(run) for run in estimate],
        "rmse_pooled": rmse(estimate, observed, axis=-1),
        "inconsistency": inconsistency(central),
        "inconsistency_strict": inconsistency(central, STRICT_TOLERANCE),
        **{metric: summary[metric].values.mean(axis=-1) for metric in of_samples},
        "coverage": coverage(summary["lower"].values, summary["upper"].values, observed, axis=-1),
        "coverage_worst_season": [_worst_season(table) for table in _tables(summary, casts)],
        "crps": summary["crps"].values.mean(axis=-1),
    }
    return pd.DataFrame(scores, dtype=float).rename_axis(index="run", columns="metric")


def _tables(summary: xr.Dataset, casts: Casts) -> Iterator[pd.DataFrame]:
    """Each run's, as `skill` takes them."""
    time = summary["time"].values[casts.day]
    observed = pd.DataFrame({"time": time, "depth": casts.depth, "observed": casts.temperature})
    for central, lower, upper in zip(
        *(summary[name].values for name in ("estimate", "lower", "upper")), strict=True
    ):
        yield observed.assign(temperature=central, lower=lower, upper=upper)


def _worst_season(table: pd.DataFrame) -> float:
    seasons = skill.by_season(table)
    return seasons["coverage"][seasons["count"] >= FULL_SEASON].min()


def _breakdown(summary: xr.Dataset, casts: Casts) -> xr.DataArray:
    runs = [skill.breakdown(table) for table in _tables(summary, casts)]
    coordinates = [("part", runs[0].index.tolist()), ("measure", runs[0].columns.tolist())]
    return xr.DataArray(np.mean(runs, axis=0), coordinates)


def _calibration(summary: xr.Dataset, observed: np.ndarray) -> xr.Dataset:
    """Of one Gaussian through the samples of all runs, and of all but one."""

    def curve(pool: np.ndarray) -> np.ndarray:
        central, spread = summary["estimate"].values[pool], summary["spread"].values[pool]
        pooled = np.sqrt(np.square(spread).mean(axis=0) + central.var(axis=0))
        return gaussian_calibration(central.mean(axis=0), pooled, observed, LEVELS)

    runs = np.arange(summary.sizes["run"])
    others = [np.delete(runs, run) for run in runs] if len(runs) > 1 else [runs]
    return xr.Dataset(
        {
            "calibration": ("level", curve(runs)),
            "calibration_without_run": (("run", "level"), [curve(pool) for pool in others]),
        },
        {"run": runs, "level": LEVELS},
    )
