"""Hindcasts of a data set's test period, and forecasts from the end of its records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.datasets.gauges import Gauge, Period, unpack
from thalweg.report.metrics import plain
from thalweg.report.names import as_text
from thalweg.runoff import model as whole
from thalweg.runoff.record import past_of
from thalweg.runoff.study.steps import FAILURES, file_name, tested, within
from thalweg.uq import leads as by_lead
from thalweg.uq.forecast import forecast, pairs_from


def hindcast(
    gauges: xr.Dataset,
    parts: list[Path],
    train: Period | None,
    test: Period | None,
    leads: list[int],
    every: int | None = None,
) -> dict[str, Any]:
    """Medians over the gauges with a model and a test. With `every`, in past years' weather."""
    scores = []
    for _, gauge, model in _fitted(gauges, parts):
        try:
            record, first = tested(gauge, test or gauge.about.test)
        except FAILURES:  # the study's table of problems has it
            continue
        record = gauge.record[: record.index[-1]] if every else record
        start = max(first, record.index[1])
        pairs = pairs_from(record.index, start.isoformat(), leads)
        training = within(gauge, train or gauge.about.train)["flow"] - model.datum
        past = past_of(record, model.datum)
        scores.append(by_lead.score_flows(model.forecaster, past, *pairs, training, every))
    return plain(by_lead.medians(scores))


def from_the_end(gauges: xr.Dataset, parts: list[Path]) -> pd.DataFrame:
    tables = {}
    for name, gauge, model in _fitted(gauges, parts):
        found = forecast(model.forecaster, past_of(gauge.record, model.datum)).result
        tables[as_text(name)] = found.drop_dims("sample").to_dataframe() + model.datum
    return pd.concat(tables, names=["gauge"]).reset_index()


def _fitted(gauges: xr.Dataset, parts: list[Path]) -> Iterator[tuple[str, Gauge, whole.Fitted]]:
    files = {file.stem: file for part in parts for file in part.glob("*.json")}
    for name, gauge in unpack(gauges).items():
        if file := files.get(file_name(name)):
            yield name, gauge, whole.load(file).fitted
