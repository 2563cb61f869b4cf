"""Scores of the estimated attributes and of the simulated flows."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins.study.splits import Split, held_out
from thalweg.uq import scores
from thalweg.uq.flow import PREDICTED, main_scores
from thalweg.uq.intervals import LEVELS, calibration, gaussian_calibration, interval

EXAMPLES = (0.25, 0.75)  # quantiles of NSE over the basins


def score_attributes(
    basins: xr.Dataset, estimates: list[xr.Dataset], models: list[str], split: Split
) -> xr.Dataset:
    """On the held-out basins, in the known basins' deviations: `score` by metric, and `nse` and
    `spread` by attribute, as means over each model's runs; and `by_run`, the score of each."""
    rows = held_out(basins, split)
    known, truth = basins["attributes"][~rows], basins["attributes"][rows]
    by_model = []
    for found in (found.sel(basin=truth["basin"]) for found in estimates):
        runs = (
            [found.isel(run=i) for i in range(found.sizes["run"])]
            if "run" in found.dims
            else [found]
        )
        scored = xr.concat(
            [score_run(run, truth, known) for run in runs], pd.Index(range(len(runs)), name="run")
        )
        by_model.append(scored.mean("run", skipna=False).assign(by_run=scored["score"]))
    scored = xr.concat(by_model, pd.Index(models, name="model"), join="outer")
    return scored.assign_attrs(basins["away"].attrs if split == "west" else {})


def score_run(run: xr.Dataset, truth: xr.DataArray, known: xr.DataArray) -> xr.Dataset:
    scale = known.std("basin").where(known.std("basin") > 0, 1)
    observed, value = (truth / scale).values, (run["value"] / scale).values
    samples = (run["samples"] / scale).transpose("sample", ...).values
    lower, upper = (
        ((run[k] / scale).values for k in ("lower", "upper"))
        if "lower" in run
        else interval(samples)
    )
    spread = samples.std(axis=0)
    outside = ((run["value"] < known.min("basin")) | (run["value"] > known.max("basin"))).values
    miscalibration = gaussian_calibration(value, spread, observed, LEVELS) - LEVELS
    by_attribute = scores.nse(value, observed, axis=0)
    metrics = {
        "mse": scores.mse(value, observed),
        "nse": by_attribute[np.nanstd(observed, axis=0) > 0].mean(),
        "coverage": scores.coverage(lower, upper, observed),
        "crps": scores.mean_where_observed(scores.crps(samples, observed), observed),
        "calibration_error": scores.rmse(miscalibration, 0),
        "sharpness": scores.rmse(spread, 0),
        "dispersion": spread.std() / spread.mean(),
        "spread_inside": spread[~outside].mean(),
        "spread_outside": spread[outside].mean() if outside.any() else np.nan,
        **{k: (run[k] / scale).mean() for k in ("temporal", "epistemic") if k in run},
        **{k: run[k].mean() for k in ("reconstruction", "unusual") if k in run},
    }
    return xr.Dataset(
        {
            "score": ("metric", [float(value) for value in metrics.values()]),
            "inside": ("nominal", calibration(samples, observed)),
            "nse": ("attribute", by_attribute),
            "spread": ("attribute", spread.mean(axis=0)),
        },
        {"metric": list(metrics), "attribute": truth["attribute"], "nominal": LEVELS},
    )


def score_flows(test: xr.Dataset, summaries: list[xr.Dataset], models: list[str]) -> xr.Dataset:
    """`score` by model and metric, and the NSE `by_run`, as medians over the basins; and the
    hydrographs of two basins that are typical of the last model."""
    observed = test["flow"].sel(basin=summaries[0]["basin"]).dropna("time", how="all")
    observed = observed.dropna("basin", how="all")
    numbered = [s.assign_coords(member=range(s.sizes["member"])) for s in summaries]
    found = xr.concat(numbered, pd.Index(models, name="model"), join="outer").sel(observed.coords)
    tables = {model: _score_basins(found.sel(model=model), observed) for model in models}
    medians = pd.DataFrame({model: table.median() for model, table in tables.items()}).T
    by_run = found["member_nse"].median("basin").rename(member="run")
    medians["nse"] = by_run.mean("run").to_series()

    order = np.argsort(tables[models[-1]]["nse_ensemble"].to_numpy(), kind="stable")
    shown = found[PREDICTED].assign(observed=observed)
    shown = shown.isel(basin=order[[int(q * len(order)) for q in EXAMPLES]])
    score, inside = xr.DataArray(medians, dims=["model", "metric"]), found["inside"].median("basin")
    return shown.assign(score=score, inside=inside, by_run=by_run)


def _score_basins(found: xr.Dataset, observed: xr.DataArray) -> pd.DataFrame:
    series = {name: found[name].values.astype(float) for name in [*PREDICTED, "crps"]}
    table = pd.DataFrame(
        main_scores({name: values[i] for name, values in series.items()}, flow)
        for i, flow in enumerate(observed.values)
    )
    if "coverage_attributes" in found:
        table["coverage_attributes"] = found["coverage_attributes"].values
    return table.rename(columns={"nse": "nse_ensemble"})
