"""What every fitted model offers, whatever its study."""

from collections.abc import Hashable, Iterable
from itertools import count, takewhile
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError

# All that a model remembers, by name. What differs between members has the dimension `member`,
# and the scalar coordinate `next` is the time of the step that comes next.
State: TypeAlias = xr.Dataset

# Where a gap in the weather was filled, the variable of that name with this ending has the
# filling's standard deviation. After a long gap a model starts anew.
SPREAD = "_spread"
LONG_GAP = pd.Timedelta(days=30)

Time = TypeVar("Time", bound=Any)  # a time, or an index of them


class Model(Protocol):
    """`weather` has its variables by `time`, at the model's step. Advancing over it in two
    pieces gives the same as advancing once, and changes neither the model nor the given state."""

    def start(self, when: pd.Timestamp, members: int) -> State:
        """Member 0 is the usual state of that date, and the others show its spread."""

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """The state after `weather`, and the results with their parts by `member` and `time`."""

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """What could be observed, given what `advance` returned: the estimate, its `lower` and
        `upper` bound, and as many `samples` as are asked for."""


def member_scores(members: int) -> np.ndarray:
    """How many standard deviations each member lies from the usual state: none for the first.
    The others run from low to high, with a root mean square of 1."""
    scores = np.linspace(-1, 1, members - 1)
    return np.r_[0, scores / np.sqrt(np.mean(scores**2))] if members > 1 else np.zeros(1)


def following(state: State, weather: xr.Dataset, step: pd.Timedelta) -> dict[str, pd.Timestamp]:
    """The coordinate of the state after `weather`, which must go on where `state` stopped."""
    times = weather.indexes["time"]
    if moment(times[0]) != (expected := pd.Timestamp(state["next"].values[()])):
        raise InputError(f"the state goes on at {expected}, but the weather at {moment(times[0])}")
    return {"next": moment(times[-1] + step)}


def moment(time: Time) -> Time:
    """As a state holds it: a time with a zone becomes UTC."""
    return time.tz_convert(None) if time.tz else time


def rain_gauges(names: Iterable[Hashable]) -> list[str]:
    """`rain_1`, `rain_2`… in their order, where `rain` is the mean of several. Without a `rain_1`,
    `rain_2` is a basin's second product."""
    present = set(names)
    return list(takewhile(present.__contains__, (f"rain_{i}" for i in count(1))))
