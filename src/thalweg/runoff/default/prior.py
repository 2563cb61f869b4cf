"""What a fit expects of the parameters before it has seen a flow. All is in positions from 0 to 1
in their ranges.

prior.json has the mean and covariance of the parameters that were fitted to the training years of
CAMELS-US; `python -m benchmarks.learn_prior` makes it.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.runoff.default.parameters import DEMAND, Range
from thalweg.runoff.record import clock, step_of

LEARNT = Path(__file__).with_name("prior.json")
WEAK_VARIANCE = 0.1
OTHER_REGIONS = 0.005  # added to each learnt variance
TIME_SCALES = ("fast_lag", "fast_shape", "recession_rate", "slow_rate")


class Prior(NamedTuple):
    """`root` is the square root of the precision."""

    mean: np.ndarray
    root: np.ndarray


def weak(spans: dict[str, Range]) -> Prior:
    usual = np.array([span.to_unit(span.usual) for span in spans.values()])
    return Prior(usual, np.eye(len(usual)) / WEAK_VARIANCE**0.5)


def learnt(spans: dict[str, Range], record: pd.DataFrame) -> Prior:
    """It stays weak for the time scales of a record that is finer than days, whose catchment is
    likely smaller; and for the seasons, unless the temperature tells the hemisphere."""
    mean, covariance = _learnt()
    unknown = [
        *(TIME_SCALES if step_of(record) < DAY else ()),
        *(() if "temperature" in record else DEMAND[1:]),
    ]
    known = [name for name in spans if name in mean.index and name not in unknown]
    rows = [list(spans).index(name) for name in known]
    usual, spread = weak(spans).mean, WEAK_VARIANCE * np.eye(len(spans))
    usual[rows] = mean[known]
    spread[np.ix_(rows, rows)] = covariance.loc[known, known] + OTHER_REGIONS * np.eye(len(rows))
    sign = signs(spans, record)
    usual, spread = np.where(sign < 0, 1 - usual, usual), spread * np.outer(sign, sign)
    return Prior(usual, np.linalg.inv(np.linalg.cholesky(spread)))


def signs(spans: dict[str, Range], record: pd.DataFrame) -> np.ndarray:
    """−1 for the parameters that this record's hemisphere mirrors."""
    is_mirrored = "temperature" in record and _is_southern(record)
    return np.array([-1 if is_mirrored and name in DEMAND[1:] else 1 for name in spans])


@cache
def _learnt() -> tuple[pd.Series, pd.DataFrame]:
    saved = json.loads(LEARNT.read_bytes())
    mean = pd.Series(saved["mean"], dtype=float)
    return mean, pd.DataFrame(saved["covariance"], mean.index, mean.index)


def _is_southern(record: pd.DataFrame) -> bool:
    january = np.cos(2 * np.pi * (clock(record).day_of_year.to_numpy() - 20) / 365.25)
    return bool(np.cov(january, record["temperature"])[0, 1] > 0)
