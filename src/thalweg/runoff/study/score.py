"""Scores every model on every gauge of one data set."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.datasets.gauges import Gauge, Period, facts, unpack, without_zone
from thalweg.runoff.study.steps import within
from thalweg.uq.flow import PREDICTED, score_flow
from thalweg.uq.scores import nse, rmse

WET = 0.5  # a step is wet when rain adds at least this share to the dry-weather flow
EXAMPLES = {"poor": 0.1, "median": 0.5, "good": 0.9}  # quantiles of NSE over the gauges


def score(
    gauges: xr.Dataset,
    summaries: list[xr.Dataset],
    period: Period | None,
    models: list[str],
    name: str,
    source: str,
) -> xr.Dataset:
    """`score` by model, gauge and metric; each `problem`; the kernels found and the true ones; the
    gauges' places; and the hydrographs of gauges that are typical of the first model."""
    unpacked, known = unpack(gauges), facts(gauges)
    testable = summaries[0]["gauge"].values[summaries[0]["testable"].values]
    tests = {gauge: _test(unpacked[gauge], period) for gauge in testable}
    rows = {
        (model, gauge): (
            _score_gauge(summary.sel(gauge=gauge), tests[gauge], known.sel(gauge=gauge))
            if gauge in tests
            else {"nse": np.nan, "failed": 1.0}
        )
        for model, summary in zip(models, summaries, strict=True)
        for gauge in unpacked
    }
    table = pd.DataFrame(rows).T.rename_axis(index=["model", "gauge"], columns="metric")

    found = xr.concat(
        [summary.drop_dims("time") for summary in summaries],
        pd.Index(models, name="model"),
        join="outer",
    )
    simulated = summaries[0]["problem"].values == ""
    order = table.loc[models[0], "nse"][simulated].sort_values(kind="stable").index
    typical = dict.fromkeys(order[int(q * len(order))] for q in EXAMPLES.values() if len(order))
    shown = summaries[0][PREDICTED].sel(gauge=np.array(list(typical), str)).rename(gauge="example")
    observed = [tests[gauge]["flow"].reindex(shown.indexes["time"]) for gauge in typical]
    shown["observed"] = ("example", "time"), np.reshape(observed, shown["flow"].shape)
    shown["units"] = "example", np.array([unpacked[gauge].about.units for gauge in typical], str)

    known = known.rename({"kernel": "true_kernel"} if "kernel" in known.dims else {})
    result = xr.merge([shown, found, known], join="exact")
    result["score"] = table.stack().to_xarray()
    result.attrs = {"data": name, "source": source}
    return result


def _test(gauge: Gauge, period: Period | None) -> pd.DataFrame:
    record = within(gauge, period or gauge.about.test)
    return record.set_axis(without_zone(record.index))


def _score_gauge(found: xr.Dataset, test: pd.DataFrame, truth: xr.Dataset) -> dict[str, float]:
    """A gauge without a simulation has no finite flow, which gets the worst score there is."""
    rows = found.reindex(time=test.index.to_numpy("datetime64[ns]"))
    predicted = {name: rows[name].values.astype(float) for name in [*PREDICTED, "crps"]}
    flow = predicted["flow"]
    with np.errstate(over="ignore", invalid="ignore"):
        scores = score_flow(predicted, test["flow"].to_numpy(), test.index)
    scores["failed"] = float(not np.isfinite(flow).all())
    if "true_flow" in test:
        scores["nse_noise_free"] = float(nse(flow, test["true_flow"].to_numpy()))
    if "dry_flow" in test:
        dry, clean = test["dry_flow"].to_numpy(), test["true_flow"].to_numpy()
        scores["nse_wet"] = float(nse(flow, np.where(clean > (1 + WET) * dry, clean, np.nan)))
        if "dry_flow" in rows:
            scores["pattern_error"] = float(rmse(rows["dry_flow"].values, dry) / dry.mean())
    if "true_lag" in truth:
        lags = found["lag"].dropna("kernel").values if found["lag"].count() else [np.inf]
        scores["fast_lag_error"] = abs(lags[0] / truth["true_lag"].values[0] - 1)
        scores["slow_lag_error"] = abs(lags[-1] / truth["true_lag"].values[-1] - 1)
        scores["gain_error"] = abs(found["gain"].item() / truth["true_gain"].item() - 1)
    return scores
