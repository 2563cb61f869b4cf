"""Scores of hindcasts by lead, on the pairs of times at both of which something was observed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.uq import scores
from thalweg.uq.flow_forecast import FlowForecaster
from thalweg.uq.forecast import forecast
from thalweg.uq.prediction import simulate

SKILLS = {"nse": scores.nse, "rmse_pooled": scores.rmse}

Scores = dict[str, dict[str, float]]  # by model, and by names such as nse_1


def by_lead(predicted: Mapping[str, pd.DataFrame], pairs: pd.DataFrame, skill: str) -> Scores:
    """The `pairs` have `lead` and `observed`. Each model has a `value` for them, and perhaps
    `lower`, `upper` and `crps`. The CRPS of a single value is its absolute error."""
    found: Scores = {model: {} for model in predicted}
    for model, table in predicted.items():
        for lead, rows in table.assign(**pairs).groupby("lead"):
            value, observed = rows["value"].to_numpy(), rows["observed"].to_numpy()
            own = {
                skill: SKILLS[skill](value, observed),
                "crps": rows.get("crps", pd.Series(np.abs(value - observed))).mean(),
            }
            if "lower" in rows:
                own["coverage"] = scores.coverage(rows["lower"], rows["upper"], observed)
            found[model] |= {f"{name}_{lead}": float(score) for name, score in own.items()}
    return found


def score_flows(
    forecaster: FlowForecaster,
    past: xr.Dataset,
    issues: np.ndarray,
    leads: np.ndarray,
    training: pd.Series,
    every: int | None = None,
) -> Scores:
    """Climatology is the mean flow in `training` by month and hour. If the issues are thinned to
    one in `every`, the weather ahead is that of past years."""
    flow = past["flow"].values.astype(float)
    kept = np.isfinite(flow[issues] + flow[issues + leads]) & (issues % (every or 1) == 0)
    if not kept.any():
        return {}
    issues, leads = issues[kept], leads[kept]
    if every:
        predicted = {"thalweg": _in_past_years(forecaster, past, issues, leads)}
    else:
        run, blind = simulate(forecaster.model, past.drop_vars("flow")), past[["flow"]] * np.nan
        plain = replace(forecaster, guided=None)
        predicted = {
            "thalweg": forecaster.along(run, past, issues, leads, flow).to_pandas(),
            "no_updating": plain.along(run, blind, issues, leads, flow).to_pandas(),
        }
    predicted = {name: table.rename(columns={"flow": "value"}) for name, table in predicted.items()}
    usual = _usual(training, pd.DatetimeIndex(past.indexes["time"][issues + leads]))
    for name, values in {"persistence": flow[issues], "climatology": usual}.items():
        predicted[name] = pd.DataFrame({"value": values})
    return by_lead(
        predicted, pd.DataFrame({"lead": leads, "observed": flow[issues + leads]}), "nse"
    )


def medians(each: Iterable[Scores]) -> Scores:
    tables = [pd.DataFrame(found) for found in each if found]
    if not tables:
        return {}
    table = pd.concat(tables).groupby(level=0, sort=False).median()
    return {str(model): column.dropna().to_dict() for model, column in table.items()}


def _in_past_years(
    forecaster: FlowForecaster, past: xr.Dataset, issues: np.ndarray, leads: np.ndarray
) -> pd.DataFrame:
    tables, checkpoint = [], None
    for issue, pairs in pd.Series(leads).groupby(issues).indices.items():
        known, steps = past.isel(time=slice(issue + 1)), int(leads[pairs].max())
        result, checkpoint = forecast(forecaster, known, steps=steps, checkpoint=checkpoint)
        result = result.isel(time=leads[pairs] - 1)
        crps = scores.crps(result["samples"].values, past["flow"].values[issue + leads[pairs]])
        tables.append(result.drop_dims("sample").to_pandas().assign(crps=crps).set_axis(pairs))
    return pd.concat(tables).sort_index()


def _usual(training: pd.Series, times: pd.DatetimeIndex) -> np.ndarray:
    known = pd.DatetimeIndex(training.index)
    by_hour = training.groupby(known.hour).mean().reindex(times.hour).fillna(training.mean())
    both = training.groupby(100 * known.month + known.hour).mean()
    found = both.reindex(100 * times.month + times.hour).to_numpy()
    return np.where(np.isnan(found), by_hour, found)
