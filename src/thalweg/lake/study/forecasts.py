"""Hindcasts of a lake's test period and a forecast from its end, by a model's first run."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake import fitted, validation
from thalweg.lake.casts import SLOTTED, Casts, regrid, with_slots
from thalweg.lake.default.forecast import LakeForecaster
from thalweg.lake.forecasting import forecaster_of
from thalweg.lake.study.fitting import periods
from thalweg.report.metrics import plain
from thalweg.uq.forecast import forecast, pairs_from
from thalweg.uq.intervals import interval
from thalweg.uq.leads import by_lead
from thalweg.uq.prediction import simulate
from thalweg.uq.scores import crps

NEAR = 0.1  # m between depths that count as the same


def hindcast(lake: xr.Dataset, saved: Path, test_from: date, leads: list[int]) -> dict[str, Any]:
    """On the pairs of days that both have a reading at the same depth."""
    (forecaster, past), times = _opened(lake, saved), lake.indexes["time"]
    casts, (issues, each) = Casts.of(lake), pairs_from(times, str(test_from), leads)
    seen = pd.DataFrame({"day": casts.day, "depth": casts.depth, "observed": casts.temperature})
    seen = seen.sort_values("depth", kind="stable")
    first = seen.rename(columns={"day": "issue", "observed": "persistence"})
    pairs = seen.merge(pd.DataFrame({"issue": issues, "lead": each, "day": issues + each}))
    pairs = pd.merge_asof(pairs, first, on="depth", by="issue", direction="nearest", tolerance=NEAR)
    if (pairs := pairs.dropna(ignore_index=True)).empty:
        return {}
    run, rows_of = simulate(forecaster.model, lake), pairs.groupby(["issue", "lead"]).indices
    (issues, each), rows = np.transpose(list(rows_of)), list(rows_of.values())
    depth, observed = pairs["depth"].to_numpy(), pairs["observed"].to_numpy()

    def updated(past: xr.Dataset) -> pd.DataFrame:
        found = np.empty((len(pairs), 4))
        for places, central, drawn in forecaster.issued(run, past, issues, each):
            for i, own in enumerate(rows[place] for place in places):
                value, samples = (
                    regrid(field, forecaster.model.depths, depth[own])
                    for field in (central[i], drawn[:, i])
                )
                found[own] = np.c_[value, interval(samples).T, crps(samples, observed[own])]
        return pd.DataFrame(found, columns=["value", "lower", "upper", "crps"])

    usual = validation.normal_at(
        periods(lake, test_from)[0], pairs.assign(time=times[pairs["day"]])
    )
    predicted = {
        "thalweg": updated(past),
        "no_updating": updated(past.assign({SLOTTED[1]: past[SLOTTED[1]] * np.nan})),
        "persistence": pd.DataFrame({"value": pairs["persistence"]}),
        "climatology": pd.DataFrame({"value": usual}),
    }
    return plain(by_lead(predicted, pairs[["lead", "observed"]], "rmse_pooled"))


def from_the_end(lake: xr.Dataset, saved: Path) -> pd.DataFrame:
    found = forecast(*_opened(lake, saved)).result
    return found.drop_dims("sample").to_dataframe(["time", "depth"]).reset_index()


def _opened(lake: xr.Dataset, saved: Path) -> tuple[LakeForecaster, xr.Dataset]:
    whole = fitted.load(saved)
    drivers = whole.contents.drivers + ["process"] * whole.contents.needs_process
    return forecaster_of(whole.runs[0]), with_slots(lake, drivers)
