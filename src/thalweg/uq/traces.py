"""The weather ahead: what was given, and beyond that the same season of past years."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY, YEAR
from thalweg.core.errors import InputError
from thalweg.core.model import SPREAD, rain_gauges
from thalweg.uq.carried import with_gaps

USUAL_DAYS, USUAL_DAYS_IF_FINE = 15, 2  # ahead, at a daily step and at a shorter one
LATEST = 7 * DAY  # after the past, that the weather ahead may begin
MOST_STEPS = 10_000
MOST_YEARS, FEWEST = 30, 20
SHIFTS = [0, -5, 5, -10, 10, -15, 15]  # days; few years give several traces each
JOINING = 10 * DAY  # for another year's upstream flow or process model to leave today's


def traces_of(
    past: xr.Dataset,
    ahead: Sequence[xr.Dataset],
    steps: int | None,
    step: pd.Timedelta,
    optional: Collection[str] = (),
) -> tuple[list[xr.Dataset], str]:
    """Equally likely weather for the `steps` after the `past`, and what it is in words."""
    ahead = list(map(_as_given, ahead))
    times = _times(past.indexes["time"][-1], ahead, steps, step)
    names = [str(name) for name in past if not str(name).endswith(SPREAD)]
    given = [_on(times, member, past, names) for member in ahead or [past.isel(time=[])]]
    needed = [name for name in names if name not in optional]
    lacking = [name for name in needed if any(np.isnan(each[name]).any() for each in given)]
    told = _in_words(given, len(ahead), times)
    if not lacking:
        return [_dataset(each, past, times) for each in given], f"{told}."

    starts, source = _starts(past.sizes["time"], len(times), step)
    traces = []
    for i in range(max(len(given), len(starts))):
        own, start = dict(given[i % len(given)]), starts[i % len(starts)]
        is_beyond = np.all([np.isnan(own[name]) for name in needed], axis=0)
        for name in names:
            then = past[name].values[start : start + len(times)]
            if name in ("upstream", "process"):
                then = _joined(then, past[name].values[[max(start - 1, 0), -1]], step)
            is_taken = np.isnan(own[name]) if name in needed else is_beyond
            own[name] = np.where(is_taken, then, own[name])
        traces.append(_dataset(own, past, times))
    which = "the rest" if set(lacking) == set(needed) else ", ".join(lacking)
    return traces, f"{told}; for {which}, {source}." if ahead else f"{source.capitalize()}."


def _as_given(member: xr.Dataset) -> xr.Dataset:
    """Without what was filled in, and without the last steps if they had only that."""
    if not (filled := [str(name) for name in member if str(name).endswith(SPREAD)]):
        return member
    emptied = with_gaps(member)
    if "rain" + SPREAD in filled:
        emptied = emptied.assign(
            {k: member[k].where(emptied["rain"].notnull()) for k in rain_gauges(member)}
        )
    is_told = np.any([np.isfinite(v) for v in emptied.values() if v.ndim == 1], axis=0)
    return emptied.isel(time=slice(np.flatnonzero(is_told)[-1] + 1))


def _times(
    last: pd.Timestamp, ahead: Sequence[xr.Dataset], steps: int | None, step: pd.Timedelta
) -> pd.DatetimeIndex:
    spans = [member.indexes["time"][[0, -1]] for member in ahead]
    for first, end in spans:
        if (first.tz is None) != (last.tz is None):
            raise InputError("only one of the past and --ahead has a time zone; give --timezone")
        if not first - LATEST <= last + step <= end or (first - last) % step:
            raise InputError(
                f"the forecast starts at {last + step}, which is no step of the weather ahead: "
                f"that runs from {first} to {end}"
            )
    if steps is None:
        usual = (USUAL_DAYS if step == DAY else USUAL_DAYS_IF_FINE) * DAY
        steps = (max(end for _, end in spans) - last if spans else usual) // step
    if not 0 < steps <= (most := min(MOST_STEPS, YEAR // step)):
        raise InputError(f"a forecast has 1 to {most:,} steps, not {steps:,}; see --steps")
    return pd.date_range(last + step, periods=steps, freq=step, name="time", unit="ns")


def _on(
    times: pd.DatetimeIndex, member: xr.Dataset, past: xr.Dataset, names: list[str]
) -> dict[str, np.ndarray]:
    """NaN where the `member` does not tell. One rain falls on all of several gauges."""
    found = {name: np.full((len(times), *past[name].shape[1:]), np.nan) for name in names}
    rows = member.indexes["time"].get_indexer(times)
    for name in names:
        is_gauge = name in rain_gauges(names)
        if (source := "rain" if is_gauge and name not in member else name) in member:
            found[name][rows >= 0] = member[source].values[rows[rows >= 0]]
    return found


def _starts(rows: int, steps: int, step: pd.Timedelta) -> tuple[list[int], str]:
    """Rows of the past at the forecast's time of day."""
    day, years = DAY // step, (np.arange(1, MOST_YEARS + 1) * (YEAR / DAY)).round().astype(int)
    starts: list[int] = []
    for shift in SHIFTS:
        if len(starts) < FEWEST:
            starts += [s for s in rows - (years - shift) * day if 0 <= s <= rows - steps]
    if starts:
        count = len({round((rows - start) * step / YEAR) for start in starts})
        return starts, f"{len(starts)} traces from the same season of {count} past years"
    if not len(every := np.arange(rows % day, rows - steps + 1, day)[::-1]):
        raise InputError("the past is too short to stand in for the weather ahead; give --ahead")
    starts = list(every[:: len(every) // FEWEST + 1])
    return starts, f"{len(starts)} traces from the past record, which is shorter than a year"


def _joined(then: np.ndarray, ends: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    kept = np.exp(-np.arange(1, len(then) + 1) * (step / JOINING))
    if then.ndim > 1:  # temperatures by depth
        return then + np.outer(kept, ends[1] - ends[0])
    return then * (ends[1] / ends[0]) ** kept if ends.min() > 0 else then


def _dataset(values: dict[str, np.ndarray], past: xr.Dataset, times: pd.Index) -> xr.Dataset:
    variables = {name: (past[name].dims, each, past[name].attrs) for name, each in values.items()}
    others = {name: past[name].variable for name in past.coords if "time" not in past[name].dims}
    return xr.Dataset(variables, others | {"time": times})


def _in_words(given: list[dict[str, np.ndarray]], members: int, times: pd.Index) -> str:
    told = np.any([np.isfinite(v) for each in given for v in each.values() if v.ndim == 1], axis=0)
    what = f"The {members} given members" if members > 1 else "The given trace, taken as certain,"
    return f"{what} for {told.sum()} of {len(times)} steps"
