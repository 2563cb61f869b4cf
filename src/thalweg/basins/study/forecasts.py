"""Hindcasts of the test years, and forecasts from their end, as bound to the training years."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.basins import saved
from thalweg.basins.default import model
from thalweg.basins.forecasting import forecaster_of
from thalweg.basins.variables import viewed, weather_in
from thalweg.report.metrics import plain
from thalweg.report.names import as_text
from thalweg.uq import leads as by_lead
from thalweg.uq.flow_forecast import FlowForecaster
from thalweg.uq.forecast import forecast, pairs_from


def hindcast(
    training: xr.Dataset, test: xr.Dataset, embedded: xr.Dataset, file: Path, leads: list[int]
) -> dict[str, Any]:
    """Medians over the basins, with the first weather product."""
    times, scores = test.indexes["time"], []
    first = test["flow"].dropna("time", how="all").indexes["time"][0]
    pairs = pairs_from(times, max(first, times[1]).isoformat(), leads)
    for name, forecaster, past in _bound(training, test, embedded, file):
        flows = training["flow"].sel(basin=name).to_series()
        scores.append(by_lead.score_flows(forecaster, past, *pairs, flows))
    return plain(by_lead.medians(scores))


def from_the_end(
    training: xr.Dataset, test: xr.Dataset, embedded: xr.Dataset, file: Path
) -> pd.DataFrame:
    tables = {
        as_text(name): forecast(forecaster, past).result.drop_dims("sample").to_dataframe()
        for name, forecaster, past in _bound(training, test, embedded, file)
    }
    return pd.concat(tables, names=["basin"]).reset_index()


def _bound(
    training: xr.Dataset, test: xr.Dataset, embedded: xr.Dataset, file: Path
) -> Iterator[tuple[str, FlowForecaster, xr.Dataset]]:
    fitted, test = saved.load(file), viewed(test, "first")
    for gauge in model.bind_known(fitted, viewed(training, "first"), embedded.sel(view="first")):
        name = gauge.record["basin"].item()
        past = test[[*weather_in(test), "flow"]].sel(basin=name).reset_coords(drop=True)
        yield name, forecaster_of(gauge, fitted.contents), past
