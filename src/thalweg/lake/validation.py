"""A fitted lake against casts that it was not fitted to, as the tables that `skill` scores."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake import fitted, skill
from thalweg.lake.casts import MIN_DATES, Casts
from thalweg.lake.climate import lake_year
from thalweg.lake.paper import normals
from thalweg.lake.samples import SAMPLES
from thalweg.lake.settings import Fit
from thalweg.uq.intervals import interval

HELD_OUT, LATER = "Held-out training years", "After the fitted period"
HEADINGS = {"count": "count", "rmse": "RMSE", "normals": "normals", "coverage": "coverage"}


def after(
    model: fitted.LakeModel, lake: xr.Dataset, training: xr.Dataset, later: Casts
) -> pd.DataFrame:
    days, casts = later.by_cast()
    result, pick = fitted.predict_on(model, lake, days, SAMPLES, 0), casts.picker(model.depths)
    lower, upper = interval(pick(result["samples"].values))
    columns = {"time": lake["time"].values[later.day], "depth": later.depth}
    columns |= {"observed": later.temperature, "temperature": pick(result["temperature"].values)}
    table = pd.DataFrame(columns | {"lower": lower, "upper": upper})
    return table.assign(normals=normal_at(training, table))


def with_normals(held_out: pd.DataFrame, training: xr.Dataset, coldest_day: int) -> pd.DataFrame:
    """They too do without the years that they predict. Very few dates have none."""
    folds = Casts.of(training).folds(lake_year(training.indexes["time"], coldest_day))
    usual = np.empty(len(held_out))
    for own in folds == np.unique(folds)[:, None]:
        others, rows = (
            training.isel(observation=~own),
            held_out["time"].isin(training["observed_time"].values[own]),
        )
        if len(np.unique(others["observed_time"])) < MIN_DATES:
            return held_out
        usual[rows] = normal_at(others, held_out[rows])
    return held_out.assign(normals=usual)


def scores_of(table: pd.DataFrame) -> dict[str, float]:
    """`rmse` is the mean of each date's, as in the study."""
    casts = Casts(pd.factorize(table["time"])[0], *table[["depth", "observed"]].to_numpy().T)
    whole = skill.breakdown(table).iloc[0]
    return {
        "rmse": casts.rmse(table["temperature"].to_numpy()),
        "rmse_pooled": float(whole["rmse"]),
        "coverage": float(whole["coverage"]),
    }


def in_words(tables: dict[str, pd.DataFrame]) -> str:
    told = []
    for period, table in tables.items():
        scores = skill.breakdown(table).filter(list(HEADINGS)).rename(columns=HEADINGS)
        whole = scores.iloc[0]
        told += [
            f"\n{period}: RMSE {whole['RMSE']:.2f} °C (pooled), coverage {whole['coverage']:.2f}",
            scores.to_string(float_format="{:.2f}".format),
        ]
    legend = (
        "\nRMSE pools all observations; normals is that of the date's usual temperature;\n"
        "coverage is the share inside the 95% interval."
    )
    return "\n".join([*told, legend])


def normal_at(training: xr.Dataset, table: pd.DataFrame) -> np.ndarray:
    (found,) = normals.fit(training, [], Fit(model="normals"))
    day = table["time"].dt.day_of_year.to_numpy() - 1
    return Casts(day, *table[["depth", "observed"]].to_numpy().T).picker(found.depths)(found.mean)
