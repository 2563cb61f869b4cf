"""Free simulations of the test period, with intervals."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.runoff.diurnal import dry_weather_flow
from thalweg.runoff.fitted import Fitted
from thalweg.runoff.train import Period, records
from thalweg.uq.intervals import LEVELS, calibration
from thalweg.uq.scores import crps

WIND_UP = timedelta(days=365)  # of weather before the test, where the record has it
FIELDS = ("lag", "shape", "delay")


def sample(
    gauges: xr.Dataset,
    parts: list[dict[str, Any]],
    equation: str,
    period: Period,
    samples: int,
    seed: int,
) -> xr.Dataset:
    """`flow`, `lower`, `upper` and `crps` by gauge and time, and what each equation found.
    `equation` makes the method's code part of the recipe."""
    models = {name: model for part in parts for name, model in part.items()}
    wound_up = records(gauges, (period[0] - WIND_UP, period[1]))
    summaries = [
        _summarise(Fitted.model_validate(models[name]), record, period, samples, seed)
        for name, record in wound_up.items()
    ]
    return xr.concat(summaries, "gauge", join="outer").assign_coords(gauge=list(wound_up))


def _summarise(
    model: Fitted, record: pd.DataFrame, period: Period, samples: int, seed: int
) -> xr.Dataset:
    test = slice(record.index.searchsorted(pd.Timestamp(period[0])), None)
    # The flow is taken away, so that none can enter the simulation.
    weather = record.drop(columns="flow")
    predicted = model.predict(weather, samples, seed)
    drawn, observed = predicted.pop("samples"), record["flow"].to_numpy()
    predicted["crps"] = crps(drawn, observed)
    if pattern := getattr(model.equation, "pattern", None):
        predicted["dry_flow"] = dry_weather_flow(pattern, record)
    kernels = model.equation.kernels()
    with np.errstate(over="ignore"):
        series = {name: ("time", v[test].astype("float32")) for name, v in predicted.items()}
    return xr.Dataset(
        {
            **series,
            **{field: ("kernel", [getattr(k, field) for k in kernels]) for field in FIELDS},
            "inside": ("nominal", calibration(drawn[:, test], observed[test])),
            "gain": model.equation.steady_gain(weather),
        },
        {"time": record.index[test], "kernel": np.arange(len(kernels)), "nominal": LEVELS},
    )
