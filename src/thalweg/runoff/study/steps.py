"""Fits a model to every gauge of a data set, and simulates the test period with what was saved.
A gauge that fails keeps its reason, and the others go on. No `period` means each gauge's own."""

import hashlib
import re
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.datasets.gauges import Gauge, Period, unpack, without_zone
from thalweg.files.options import Reading
from thalweg.runoff import model as whole
from thalweg.runoff.record import WEATHER, weather_names
from thalweg.uq.flow import PREDICTED
from thalweg.uq.intervals import LEVELS, calibration
from thalweg.uq.scores import crps

SPIN_UP = timedelta(days=365)  # of weather before the test, where the record has it
KERNEL_FIELDS = ("lag", "shape", "delay")
LONGEST_NAME = 80
FAILURES = (InputError, ArithmeticError, np.linalg.LinAlgError)


def train(
    gauges: xr.Dataset,
    period: Period | None,
    part: tuple[int, int],
    model: str,
    options: dict[str, Any],
    out: Path,
) -> None:
    """A folder with the model of each gauge in this `part` (its number, and how many there are),
    or with a text that says why it has none."""
    out.mkdir()
    for name, gauge in unpack(gauges, slice(part[0], None, part[1])).items():
        try:
            record = _inputs(within(gauge, period or gauge.about.train))
            if record.drop(columns="flow").isna().any(axis=None):
                raise InputError("the weather has gaps in the training period")
            fitted = whole.fit(record, model, options)
        except FAILURES as error:
            print(f"Gauge {name} has no model: {error}")
            (out / f"{file_name(name)}.txt").write_text(f"{error}\n", encoding="utf-8")
            continue
        ours = Reading.of(**{each: each for each in [*WEATHER, "flow"] if each in record})
        contents = whole.Contents(columns=gauge.about.reading or ours, fitted=fitted)
        contents.save(out / f"{file_name(name)}.json")


def sample(
    gauges: xr.Dataset, parts: list[Path], period: Period | None, samples: int, seed: int
) -> xr.Dataset:
    """`flow`, `lower`, `upper` and `crps` by gauge and time, and what each equation found. A gauge
    without them has a `problem`, which counts against the model if the gauge is `testable`."""
    files = {file.stem: file for part in parts for file in part.iterdir()}
    unpacked, summaries = unpack(gauges), {}
    for name, gauge in unpacked.items():
        testable = False
        try:
            record, first = tested(gauge, period or gauge.about.test)
            testable, file = True, files[file_name(name)]
            if file.suffix == ".txt":
                raise InputError(file.read_text(encoding="utf-8").strip())
            summary = _summarise(whole.load(file).fitted, record, first, samples, seed)
        except FAILURES as error:
            summary = _without_results(str(error), testable)
        summaries[name] = summary.assign(testable=testable)
    problems = {name: summary["problem"].item() for name, summary in summaries.items()}
    if all(problems.values()) and any(gauge.about.reading for gauge in unpacked.values()):
        raise InputError("\n".join(f"gauge {name}: {why}" for name, why in problems.items()))
    return xr.concat(summaries.values(), "gauge", join="outer").assign_coords(gauge=list(unpacked))


def within(gauge: Gauge, period: Period | None) -> pd.DataFrame:
    """The record from the first day of `period` to the last, on the gauge's own clock."""
    if gauge.about.problem or not period:
        raise InputError(gauge.about.problem or "the gauge needs a training and a test period")
    record = gauge.record.iloc[gauge.record.index.slice_indexer(*map(str, period))]
    if len(record) < 2:
        raise InputError(f"there is no record from {period[0]} to {period[1]}")
    return record


def file_name(gauge: str) -> str:
    """A plain name as it is. Of any other, its plain parts and a digest that keeps it distinct."""
    plain = "_".join(re.findall(r"[A-Za-z0-9][A-Za-z0-9_-]*", gauge))[:LONGEST_NAME]
    digest = hashlib.sha256(gauge.encode()).hexdigest()[:8]
    return gauge if plain == gauge else f"{plain or 'gauge'}+{digest}"


def _inputs(record: pd.DataFrame) -> pd.DataFrame:
    return record[[*weather_names(record), "flow"]]


def tested(gauge: Gauge, period: Period | None) -> tuple[pd.DataFrame, pd.Timestamp]:
    """With its spin-up, and the time at which the test starts."""
    test = within(gauge, period)
    first, last = test.index[[0, -1]]
    if test["flow"].nunique() < 2:
        raise InputError(f"there is no flow to test on from {first.date()} to {last.date()}")
    return _inputs(within(gauge, (first.date() - SPIN_UP, last.date()))), first


def _summarise(
    model: whole.Fitted, record: pd.DataFrame, first: pd.Timestamp, samples: int, seed: int
) -> xr.Dataset:
    test = record.index.slice_indexer(first)
    run = model.predict(record, samples, seed)
    predicted = {name: run[name].values for name in PREDICTED}
    drawn, observed = run["samples"].values, record["flow"].to_numpy()
    predicted["crps"] = crps(drawn, observed)
    if getattr(model.equation, "pattern", None):
        predicted["dry_flow"] = model.datum + np.ravel(model.equation.run(record)["dry_weather"])
    kernels = model.equation.kernels()
    with np.errstate(over="ignore"):
        series = {name: ("time", v[test].astype("float32")) for name, v in predicted.items()}
    return xr.Dataset(
        {
            **series,
            **{field: ("kernel", [getattr(k, field) for k in kernels]) for field in KERNEL_FIELDS},
            "inside": ("nominal", calibration(drawn[:, test], observed[test])),
            "gain": model.equation.steady_gain(record),
            "problem": "",
        },
        {
            "time": without_zone(record.index)[test].as_unit("ns"),
            "kernel": np.arange(len(kernels)),
            "nominal": LEVELS,
        },
    )


def _without_results(problem: str, testable: bool) -> xr.Dataset:
    return xr.Dataset(
        {
            **dict.fromkeys([*PREDICTED, "crps"], ("time", np.empty(0, "float32"))),
            **dict.fromkeys(KERNEL_FIELDS, ("kernel", np.empty(0))),
            "inside": ("nominal", np.full(len(LEVELS), 0 if testable else np.nan)),
            "gain": np.nan,
            "problem": problem,
        },
        {"time": np.empty(0, "datetime64[ns]"), "kernel": np.arange(0), "nominal": LEVELS},
    )
