"""Fits a model to every gauge of a data set, and simulates the test period with what was saved."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.files.options import Reading
from thalweg.runoff import model as whole
from thalweg.runoff.record import WEATHER, weather_names
from thalweg.uq.intervals import LEVELS, calibration
from thalweg.uq.scores import crps

SPIN_UP = timedelta(days=365)  # of weather before the test, where the record has it
KERNEL_FIELDS = ("lag", "shape", "delay")

Period = tuple[date, date]


def train(
    gauges: xr.Dataset,
    period: Period,
    part: tuple[int, int],
    model: str,
    options: dict[str, Any],
    out: Path,
) -> None:
    """A folder with the model of each gauge in this `part` (its number, and how many there are)."""
    out.mkdir()
    for name, record in records(gauges.isel(gauge=slice(part[0], None, part[1])), period).items():
        if record.drop(columns="flow").isna().any(axis=None):
            raise InputError(f"gauge {name}: the weather has gaps in the training period")
        try:
            fitted = whole.fit(record, model, options)
        except InputError as error:
            raise InputError(f"gauge {name}: {error}") from None
        whole.Contents(columns=_reading(gauges), fitted=fitted).save(out / f"{name}.json")


def sample(
    gauges: xr.Dataset, parts: list[Path], period: Period, samples: int, seed: int
) -> xr.Dataset:
    """`flow`, `lower`, `upper` and `crps` by gauge and time, and what each equation found."""
    files = {file.stem: file for part in parts for file in part.glob("*.json")}
    spun_up = records(gauges, (period[0] - SPIN_UP, period[1]))
    if not any(record["flow"][str(period[0]) :].count() for record in spun_up.values()):
        raise InputError(f"there is no flow to test on from {period[0]} to {period[1]}")
    summaries = [
        _summarise(whole.load(files[name]).fitted, record, period, samples, seed)
        for name, record in spun_up.items()
    ]
    return xr.concat(summaries, "gauge", join="outer").assign_coords(gauge=list(spun_up))


def records(gauges: xr.Dataset, period: Period) -> dict[str, pd.DataFrame]:
    """Each gauge's record from the first day of `period` to the last, on its own clock."""
    times = gauges.indexes["time"]
    if zone := gauges.attrs.get("timezone"):
        times = times.tz_localize("UTC").tz_convert(zone)
    rows = times.slice_indexer(*map(str, period))
    if len(times[rows]) < 2:
        raise InputError(f"the gauges have no record from {period[0]} to {period[1]}")
    known = [*weather_names(gauges), "flow"]
    series = {name: gauges[name].transpose("gauge", "time").values for name in known}
    return {
        str(gauge): pd.DataFrame(
            {k: v[i, rows] for k, v in series.items()}, times[rows], dtype=float
        )
        for i, gauge in enumerate(gauges["gauge"].values)
    }


def _reading(gauges: xr.Dataset) -> Reading:
    """The columns that `predict` will look for: the user's, or else our own names."""
    if "reading" in gauges.attrs:
        return Reading.model_validate_json(gauges.attrs["reading"])
    return Reading.of(**{name: name for name in [*WEATHER, "flow"] if name in gauges})


def _summarise(
    model: whole.Fitted, record: pd.DataFrame, period: Period, samples: int, seed: int
) -> xr.Dataset:
    test, times = record.index.slice_indexer(str(period[0])), pd.DatetimeIndex(record.index)
    predicted = {k: v.values for k, v in model.predict(record, samples, seed).items()}
    drawn, observed = predicted.pop("samples"), record["flow"].to_numpy()
    predicted["crps"] = crps(drawn, observed)
    if getattr(model.equation, "pattern", None):
        predicted["dry_flow"] = model.equation.run(record)["dry_weather"].values
    kernels = model.equation.kernels()
    with np.errstate(over="ignore"):
        series = {name: ("time", v[test].astype("float32")) for name, v in predicted.items()}
    return xr.Dataset(
        {
            **series,
            **{field: ("kernel", [getattr(k, field) for k in kernels]) for field in KERNEL_FIELDS},
            "inside": ("nominal", calibration(drawn[:, test], observed[test])),
            "gain": model.equation.steady_gain(record),
        },
        {
            "time": (times.tz_convert(None) if times.tz else times)[test],
            "kernel": np.arange(len(kernels)),
            "nominal": LEVELS,
        },
    )
