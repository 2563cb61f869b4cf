"""A known record, for the tests that write it in some form and read it back."""

import warnings

import numpy as np
import pandas as pd
import pytest

from thalweg.core.errors import ReadingWarning
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading

HOURS = pd.date_range("2021-03-11", periods=72, freq="h", name="time")
DAYS = pd.date_range("2021-01-05", periods=72, name="time")
HOURLY = pd.DataFrame(
    {
        "Rain": np.arange(72) * 7 % 5 / 2,
        "Air": np.linspace(-3.5, 14.25, 72),
        "Flow": 1 + np.arange(72) / 4,
    },
    HOURS,
)
DAILY = HOURLY.set_axis(DAYS)


def read(source, **options):
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):
        table = read_gauge(source, Reading.of(**{"temperature": "Air"} | options)).table
    return table[["rain", "temperature", "flow"]]


def assert_same(found, known=HOURLY):
    assert list(found.index) == list(known.index)
    assert found.to_numpy() == pytest.approx(known.to_numpy(), abs=1e-4, nan_ok=True)


def saved(folder, text, name="gauge.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name
