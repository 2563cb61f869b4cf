"""Scores every run on one lake."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake.study.sampling import summarise
from thalweg.uq.intervals import gaussian_calibration
from thalweg.uq.scores import coverage, mean_where_observed, rmse
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency

LEVELS = np.linspace(0, 0.99, 100)


def score(
    lake: xr.Dataset,
    summaries: list[xr.Dataset],
    labels: list[tuple[str, int]],
    name: str,
    headline_fraction: int,
) -> xr.Dataset:
    """From the `summaries` of each (model, fraction) in `labels`:

    `score` by model, fraction, run and metric, and `glm` by metric; and for the headline fraction,
    pooled over runs, each model's `calibration` and its `example` profiles.
    """
    test = lake.sel(time=lake["test"])
    observed = test["temperature"]
    by_label = dict(zip(labels, summaries, strict=True))
    headline = {m: summary for (m, f), summary in by_label.items() if f == headline_fraction}
    models = pd.Index(list(headline), name="model")

    runs = pd.concat(
        {label: _score_runs(summary, observed.values) for label, summary in by_label.items()},
        names=["model", "fraction"],
    )
    example = xr.concat([s["example"] for s in headline.values()], models)
    calibration = [_calibration(summary, observed.values) for summary in headline.values()]
    scored = xr.Dataset(
        {
            "score": runs.stack().to_xarray().sel(model=models),
            "calibration": xr.DataArray(calibration, [models, ("level", LEVELS)]),
            "inside": xr.concat([s["inside"].mean("run") for s in headline.values()], models),
            "example": example,
            "example_observed": observed.sel(time=example["example_date"], drop=True),
        },
        attrs={"lake": name, "headline_fraction": headline_fraction},
    )
    if "glm" in test:
        glm = summarise(test["glm"].values[None], test, None).expand_dims("run")
        scored["glm"] = _score_runs(glm, observed.values).iloc[0].to_xarray()
    return scored


def _score_runs(summary: xr.Dataset, observed: np.ndarray) -> pd.DataFrame:
    central = summary["central"].values
    profiles = (-2, -1)
    of_samples = ["rmse_sample", "inconsistency_sample", "inconsistency_sample_strict"]
    scores = {
        "rmse": rmse(central, observed, axis=-1).mean(axis=-1),
        "rmse_pooled": rmse(central, observed, profiles),
        "inconsistency": inconsistency(central),
        "inconsistency_strict": inconsistency(central, STRICT_TOLERANCE),
        **{metric: summary[metric].values.mean(axis=-1) for metric in of_samples},
        "coverage": coverage(summary["lower"].values, summary["upper"].values, observed, profiles),
        "crps": mean_where_observed(summary["crps"].values, observed, profiles),
    }
    return pd.DataFrame(scores, dtype=float).rename_axis(index="run", columns="metric")


def _calibration(summary: xr.Dataset, observed: np.ndarray) -> np.ndarray:
    """Of one Gaussian through the samples of all runs."""
    central, deviation = summary["central"].values, summary["deviation"].values
    pooled = np.sqrt(np.square(deviation).mean(axis=0) + central.var(axis=0))
    return gaussian_calibration(central.mean(axis=0), pooled, observed, LEVELS)
