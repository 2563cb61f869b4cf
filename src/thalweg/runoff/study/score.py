"""Scores every model on every gauge of one data set."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.uq.flow import PREDICTED, score_flow
from thalweg.uq.scores import nse, rmse

WET = 0.5  # a step is wet when rain adds at least this share to the dry-weather flow
EXAMPLES = {"poor": 0.1, "median": 0.5, "good": 0.9}  # quantiles of NSE over the gauges


def score(
    gauges: xr.Dataset, summaries: list[xr.Dataset], models: list[str], name: str, source: str
) -> xr.Dataset:
    """`score` by model, gauge and metric; the kernels found and the true ones; the gauges'
    places; and the hydrographs of gauges that are typical of the first model."""
    test = gauges.sel(time=summaries[0]["time"])
    rows = {
        (model, gauge): _score_gauge(summary.sel(gauge=gauge), test.sel(gauge=gauge))
        for model, summary in zip(models, summaries, strict=True)
        for gauge in test["gauge"].values
    }
    table = pd.DataFrame(rows).T.rename_axis(index=["model", "gauge"], columns="metric")
    order = table.loc[models[0], "nse"].sort_values(kind="stable").index
    typical = list(dict.fromkeys(order[int(q * len(order))] for q in EXAMPLES.values()))

    found = xr.concat(
        [s.drop_vars("dry_flow", errors="ignore") for s in summaries],
        pd.Index(models, name="model"),
        join="outer",
    )
    shown = found[PREDICTED].assign(observed=test["flow"]).sel(gauge=typical)
    known = test.drop_dims("time").rename(
        {"kernel": "true_kernel"} if "kernel" in test.dims else {}
    )
    result = xr.merge([shown.rename(gauge="example"), found.drop_dims("time"), known], join="exact")
    result["score"] = table.stack().to_xarray()
    result.attrs = {"data": name, "source": source, "units": gauges["flow"].attrs.get("units", "")}
    return result.drop_encoding()


def _score_gauge(found: xr.Dataset, truth: xr.Dataset) -> dict[str, float]:
    predicted = {name: found[name].values.astype(float) for name in [*PREDICTED, "crps"]}
    flow = predicted["flow"]
    with np.errstate(over="ignore", invalid="ignore"):
        scores = score_flow(predicted, truth["flow"].values)
    scores["failed"] = float(not np.isfinite(flow).all())
    if "true_flow" in truth:
        scores["nse_noise_free"] = float(nse(flow, truth["true_flow"].values))
    if "dry_flow" in truth:
        dry, clean = truth["dry_flow"].values, truth["true_flow"].values
        scores["nse_wet"] = float(nse(flow, np.where(clean > (1 + WET) * dry, clean, np.nan)))
        if "dry_flow" in found:
            scores["pattern_error"] = float(rmse(found["dry_flow"].values, dry) / dry.mean())
    if "true_lag" in truth:
        lags = found["lag"].dropna("kernel").values
        scores["fast_lag_error"] = abs(lags[0] / truth["true_lag"].values[0] - 1)
        scores["slow_lag_error"] = abs(lags[-1] / truth["true_lag"].values[-1] - 1)
        scores["gain_error"] = abs(found["gain"].item() / truth["true_gain"].item() - 1)
    return scores
