"""Hindcasts of a lake's test period and a forecast from its end, by a model's first run."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake import fitted, validation
from thalweg.lake.casts import SLOTTED, Casts, with_slots
from thalweg.lake.default.forecast import LakeForecaster
from thalweg.lake.forecasting import forecaster_of
from thalweg.lake.study.fitting import periods
from thalweg.report.metrics import plain
from thalweg.uq.forecast import forecast, pairs_from
from thalweg.uq.intervals import interval
from thalweg.uq.leads import by_lead
from thalweg.uq.prediction import simulate
from thalweg.uq.scores import crps


def hindcast(lake: xr.Dataset, saved: Path, test_from: date, leads: list[int]) -> dict[str, Any]:
    """On the pairs of days that both have a cast. Persistence is the first one, interpolated."""
    (forecaster, past), times = _opened(lake, saved), lake.indexes["time"]
    casts, (issues, each) = Casts.of(lake), pairs_from(times, str(test_from), leads)
    if not (kept := np.isin(issues, casts.day) & np.isin(issues + each, casts.day)).any():
        return {}
    issues, each, run = issues[kept], each[kept], simulate(forecaster.model, lake)
    by_day = {
        day: casts[rows] for day, rows in pd.Series(casts.day).groupby(casts.day).indices.items()
    }
    wanted = [by_day[day] for day in issues + each]

    def updated(past: xr.Dataset) -> pd.DataFrame:
        rows = {}
        for pairs, central, drawn in forecaster.issued(run, past, issues, each):
            for i, pair in enumerate(pairs):
                pick = wanted[pair].by_cast()[1].picker(forecaster.model.depths)
                samples = pick(drawn[:, [i]])
                rows[pair] = np.c_[
                    pick(central[[i]]), interval(samples).T, crps(samples, wanted[pair].temperature)
                ]
        found = np.concatenate([rows[pair] for pair in range(len(issues))])
        return pd.DataFrame(found, columns=["value", "lower", "upper", "crps"])

    pairs = pd.concat(
        [
            pd.DataFrame(
                {
                    "time": times[cast.day],
                    "depth": cast.depth,
                    "observed": cast.temperature,
                    "lead": lead,
                }
            )
            for cast, lead in zip(wanted, each, strict=True)
        ],
        ignore_index=True,
    )
    last = [
        np.interp(cast.depth, by_day[day].depth, by_day[day].temperature)
        for cast, day in zip(wanted, issues, strict=True)
    ]
    predicted = {
        "thalweg": updated(past),
        "no_updating": updated(past.assign({SLOTTED[1]: past[SLOTTED[1]] * np.nan})),
        "persistence": pd.DataFrame({"value": np.concatenate(last)}),
        "climatology": pd.DataFrame(
            {"value": validation.normal_at(periods(lake, test_from)[0], pairs)}
        ),
    }
    return plain(by_lead(predicted, pairs[["lead", "observed"]], "rmse_pooled"))


def from_the_end(lake: xr.Dataset, saved: Path) -> pd.DataFrame:
    found = forecast(*_opened(lake, saved)).result
    return found.drop_dims("sample").to_dataframe(["time", "depth"]).reset_index()


def _opened(lake: xr.Dataset, saved: Path) -> tuple[LakeForecaster, xr.Dataset]:
    whole = fitted.load(saved)
    drivers = whole.contents.drivers + ["process"] * whole.contents.needs_process
    return forecaster_of(whole.runs[0]), with_slots(lake, drivers)
