"""The shipped model as users get it, on weather and rivers that it was not trained on: bound to
each gauge's training years, with inferred attributes, beside that gauge's own equation."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.basins import saved
from thalweg.basins.gauge import FEED_FLOW, inputs_over
from thalweg.basins.study.splits import prepare
from thalweg.basins.variables import weather_in
from thalweg.datasets.gauges import Gauge, unpack
from thalweg.uq.flow import main_scores
from thalweg.uq.prediction import predict
from thalweg.uq.scores import nse


def score_basins(
    basins: xr.Dataset, train: tuple[date, date], test: tuple[date, date], file: Path
) -> xr.Dataset:
    periods = prepare(basins, train, test).values()
    each = (
        [period.drop_dims("attribute").isel(basin=[i]) for period in periods]
        for i in range(basins.sizes["basin"])
    )
    return _medians(each, saved.load(file))


def score_rivers(gauges: xr.Dataset, file: Path) -> xr.Dataset:
    """Those that have a temperature."""
    rivers = [river for river in unpack(gauges).values() if "temperature" in river.record]
    return _medians(map(_periods, rivers), saved.load(file))


def _periods(river: Gauge) -> list[xr.Dataset]:
    assert river.about.train
    whole = river.record.rename_axis("time").to_xarray().expand_dims(basin=["river"])
    training = whole.sel(time=slice(*map(str, river.about.train)))
    return [training, whole.assign(flow=whole["flow"].where(whole["time"] > training["time"][-1]))]


def _medians(basins: Iterable[list[xr.Dataset]], fitted: saved.Fitted) -> xr.Dataset:
    rows = []
    for training, test in basins:
        (gauge,) = fitted.family.bind(fitted, training)
        weather, observed = test[weather_in(test)].isel(basin=0), test["flow"].values[0]
        found = predict(gauge, weather)
        equation = gauge.unit * inputs_over(weather, gauge.feed)[FEED_FLOW][0]
        scores = main_scores({str(name): each.values for name, each in found.items()}, observed)
        rows.append(
            {("thalweg", name): value for name, value in scores.items()}
            | {("equation", "nse"): float(nse(equation, observed))}
        )
    medians = pd.DataFrame(rows).median()
    medians.index = pd.MultiIndex.from_tuples(list(medians.index), names=["model", "metric"])
    table = medians.unstack(sort=False).rename(columns={"nse": "nse_ensemble"})
    return xr.Dataset({"score": xr.DataArray(table)})
