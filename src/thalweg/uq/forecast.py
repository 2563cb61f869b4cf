"""Forecasts and hindcasts, for any model.

The *past* has the weather and the observations by `time`. A model runs through it freely. Its
forecaster then moves what the model gives ahead by what the observations have shown.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.model import Model, State, moment
from thalweg.files.times import from_row
from thalweg.uq.prediction import MAX_SAMPLED_VALUES, advanced, check_sample_count, simulate
from thalweg.uq.traces import traces_of

MOST_DEPTHS = 50  # to allow for, in the size of a result


class Forecaster(Protocol):
    """A `run` is the model's over the same times as the `past`."""

    @property
    def model(self) -> Model: ...

    @property
    def lighter(self) -> Model:
        """One with the same state, for the times whose results are not needed."""

    @property
    def step(self) -> pd.Timedelta: ...

    @property
    def observed(self) -> tuple[str, ...]:
        """The variables of a past that are no weather."""

    @property
    def remembered(self) -> int | None:
        """The steps for which an observation counts; None for all."""

    def ahead(
        self, run: xr.Dataset, past: xr.Dataset, runs: list[xr.Dataset], samples: int, seed: int
    ) -> xr.Dataset:
        """The estimate, `lower`, `upper` and at least that many `samples`, from `runs` that go on
        after the past in equally likely weather. Only the first has more than one member."""

    def along(
        self, run: xr.Dataset, past: xr.Dataset, issues: np.ndarray, leads: np.ndarray
    ) -> xr.Dataset:
        """By `pair` of an issue's row and a lead: what `ahead` gives in the past's own weather."""


class Issued(NamedTuple):
    """The forecast, and a `checkpoint` from which a longer past can go on."""

    result: xr.Dataset
    checkpoint: State | None


def forecast(
    forecaster: Forecaster,
    past: xr.Dataset,
    ahead: Sequence[xr.Dataset] = (),
    steps: int | None = None,
    samples: int = 100,
    seed: int = 0,
    checkpoint: State | None = None,
    optional: Collection[str] = (),
) -> Issued:
    """`ahead` has each member's weather. What is `optional` may be absent from it."""
    model, times = forecaster.model, past.indexes["time"]
    weather = past.drop_vars(forecaster.observed)
    traces, told = traces_of(weather, ahead, steps, forecaster.step, optional)
    check_sample_count(samples, MOST_DEPTHS * traces[0].sizes["time"])

    recent = max(len(times) - (forecaster.remembered or len(times)), 0)
    done = _row_of(checkpoint, times)
    if not 0 < done <= recent:
        checkpoint, done = None, 0
    if done < recent:
        checkpoint = advanced(forecaster.lighter, weather, checkpoint, slice(done, recent))[0]
    state, run = advanced(model, weather, checkpoint, slice(recent, None))
    usual = state.isel(member=[0], missing_dims="ignore")
    runs = [model.advance(usual if i else state, trace)[1] for i, trace in enumerate(traces)]
    result = forecaster.ahead(run, past.isel(time=slice(recent, None)), runs, samples, seed)
    return Issued(result.assign_attrs(weather=told), checkpoint)


def hindcast(
    forecaster: Forecaster, past: xr.Dataset, issues: np.ndarray, leads: np.ndarray
) -> xr.Dataset:
    """By `pair`, with its `lead` and the row of its `time`. The weather ahead is the past's own."""
    run = simulate(forecaster.model, past.drop_vars(forecaster.observed))
    found = forecaster.along(run, past, issues, leads)
    return found.assign_coords(time=("pair", issues + leads), lead=("pair", leads))


def hindcast_table(
    forecaster: Forecaster, past: xr.Dataset, start: str, leads: Sequence[int], values_each: int = 1
) -> pd.DataFrame:
    pairs = pairs_from(past.indexes["time"], start, leads, values_each)
    return table_of(hindcast(forecaster, past, *pairs), past.indexes["time"])


def table_of(found: xr.Dataset, times: pd.Index) -> pd.DataFrame:
    """A hindcast by time, lead and any depth."""
    keys = [name for name in ("time", "lead", "depth") if name in found.coords]
    table = found.to_dataframe().reset_index()
    return table.assign(time=times[table["time"]]).set_index(keys)[list(found)].sort_index()


def pairs_from(
    times: pd.Index, start: str, leads: Sequence[int], values_each: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The issues' rows and their leads, in the order of the time that is forecast. The first is
    issued at the step before `start`."""
    if not len(leads) or min(leads) < 1:
        raise InputError("leads count steps, and must be 1 or more")
    if not 0 < (first := from_row(times, start)) <= len(times) - min(leads):
        raise InputError(
            f"--from must lie after the record's first time, {times[0]}, and a lead before its "
            f"last, {times[-1]}"
        )
    if (len(times) - first) * len(leads) * values_each > MAX_SAMPLED_VALUES // 5:
        raise InputError("this hindcast is too large; give a later --from or fewer --leads")
    targets, lead = np.meshgrid(np.arange(first, len(times)), np.unique(leads), indexing="ij")
    kept = targets - lead >= first - 1
    return (targets - lead)[kept], lead[kept]


def _row_of(checkpoint: State | None, times: pd.Index) -> int:
    if checkpoint is None:
        return 0
    return int(moment(times).searchsorted(checkpoint["next"].values[()]))
