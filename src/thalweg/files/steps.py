"""Puts readings on a regular step, whatever their own times."""

from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY, HOUR, YEAR
from thalweg.core.errors import InputError
from thalweg.files.table import Table

MAX_STEPS = 50_000_000
COMPLETE = 0.9  # of a step must be covered by readings; a part of a day would be biased
STEADY = 24  # readings at one distance, which make it the step for a while
JITTER = 0.3  # of a step, by which a logger may be early
SECOND, MINUTE = HOUR / 3600, HOUR / 60
CHANGE_MONTHS = (3, 4, 9, 10, 11)  # in which clocks go back somewhere


def usual_step(times: pd.Series) -> pd.Timedelta | None:
    """The commonest distance between sorted times, less a logger's jitter."""
    distances = times.diff().to_numpy()
    if not len(distances := distances[distances > np.timedelta64(0)]):
        return None
    if distances.min() == distances.max():
        return _regular_step(distances[0])
    return _rounded(pd.Series(distances)).mode().iloc[0]


@cache
def _regular_step(distance: np.timedelta64) -> pd.Timedelta:
    """Each variable of each member of an ensemble asks again."""
    return _rounded(pd.Series([distance])).iloc[0]


def stretches(times: pd.Series) -> list[slice]:
    """The rows for each step that a logger was set to in turn."""
    distances = -times.diff(-1)
    if not distances.max() > distances.min():
        return [slice(None)]
    distances = _rounded(distances).ffill().to_numpy()
    starts = np.flatnonzero(np.r_[True, distances[1:] != distances[:-1]])
    lengths = np.diff(starts, append=len(times))
    steady = starts[(lengths >= STEADY) & (distances[starts] > np.timedelta64(0))]
    changes = steady[1:][np.diff(distances[steady]).astype(bool)]
    # A logger that is triggered by events changes its pace all the time.
    if len(changes) > 10 or lengths[lengths >= STEADY].sum() < 0.8 * len(times):
        return [slice(None)]
    return [slice(*rows) for rows in pairwise([0, *changes, len(times)])]


def origin(times: pd.DatetimeIndex, step: pd.Timedelta) -> pd.Timestamp:
    """A time in the phase that most have: on the clock's marks, if they jitter around those."""
    midnight = times[0].normalize()
    phases = pd.Series((times[:: len(times) // 1000 + 1] - midnight) % step).dt.round("s")
    phase = phases.mode()[0]
    if (phases == phase).mean() < 0.3:
        turn = np.angle(np.exp(2j * np.pi * (phases / step).to_numpy()).mean()) / (2 * np.pi)
        phase = (step * (turn % 1)).round("s") if abs(turn) > 0.1 else pd.Timedelta(0)
    is_jitter = min(phase, step - phase) < min(step / 10, MINUTE)
    return midnight + (pd.Timedelta(0) if is_jitter else phase)


def check_strays(table: Table, column: str, times: pd.Series) -> None:
    """A row or two, years away from sorted `times`, have a mistyped year."""
    distances = times.diff()
    if len(times) < 20 or distances.max() < YEAR:
        return
    split = int(np.argmax(distances.to_numpy()[1:])) + 1
    stray, rest = sorted([times.iloc[:split], times.iloc[split:]], key=len)
    if len(stray) <= 2 and distances.max() > 20 * rest.diff().quantile(0.9):
        span = f"{rest.iloc[0]:%Y-%m-%d} to {rest.iloc[-1]:%Y-%m-%d}"
        table.refuse(column, stray.notna(), f"lies far from the other rows, which run from {span}")


def is_clock_change(repeated: pd.Series) -> bool:
    """Whether times that come twice all lie in one hour of an autumn or spring night a year."""
    by_day = repeated.groupby(repeated.dt.normalize())
    is_night = repeated.dt.hour.isin([23, 0, 1, 2, 3]) & repeated.dt.month.isin(CHANGE_MONTHS)
    is_brief = (
        (by_day.max() - by_day.min()) < HOUR
    ).all() and by_day.ngroups == repeated.dt.year.nunique()
    return bool(is_brief and (is_night & repeated.dt.day_of_week.isin([5, 6])).all())


def grid(
    first: pd.Timestamp, last: pd.Timestamp, origin: pd.Timestamp, step: pd.Timedelta
) -> pd.DatetimeIndex:
    """The steps that hold `first` to `last`, in phase with `origin`."""
    start, end = ((time - origin) // step for time in (first, last))
    if end - start >= MAX_STEPS:
        span = f"{first} to {last} in steps of {in_words(step)}"
        raise InputError(f"{span} is over the limit of {MAX_STEPS:,} steps")
    return pd.date_range(
        origin + start * step, periods=max(end - start + 1, 0), freq=step, name="time", unit="us"
    )


def on_grid(
    values: pd.Series,
    own: pd.Timedelta | None,
    times: pd.DatetimeIndex,
    step: pd.Timedelta,
    is_total: bool,
    is_spot: bool,
) -> np.ndarray:
    """`values` by time, each for `own` step from its time on, or for no time if they are tips.
    A spot reading, such as a flow, stands for its step however few there are in it."""
    values = values if own is None else values.dropna()
    position, readings = ((values.index - times[0]) / step).to_numpy(), values.to_numpy()
    if own is None:
        return _by_slot(position, readings, len(times))[0]
    length = own / step
    if is_total and own % step and step % own:  # a reading is shared between steps
        parts = own.value // np.gcd(own.value, step.value)
        position = (position[:, None] + length * np.arange(parts) / parts).ravel()
        readings, length = np.repeat(readings / parts, parts), length / parts
    if length > 1:
        probes = np.arange(len(times)) + JITTER
        latest = np.searchsorted(position, probes, "right") - 1
        is_covered = (latest >= 0) & (probes - position[latest] < length)
        return np.where(is_covered, readings[latest], np.nan) / (length if is_total else 1)
    slack = 0.5 if length == 1 else JITTER * length
    totals, counts = _by_slot(position + slack, readings, len(times))
    expected = round(1 / length, 6)
    enough = counts >= (1 if is_spot else max(COMPLETE * int(expected), 1))
    scale = (expected / counts.clip(1)).clip(1) if is_total else 1 / counts.clip(1)
    return np.where(enough, totals * scale, np.nan)


def in_words(step: pd.Timedelta) -> str:
    lengths = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
    name = next((name for name, length in lengths.items() if not step % length), "second")
    return f"{step / lengths[name]:g} {name}{'s' * (step != lengths[name])}"


def _by_slot(position: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The totals and the counts."""
    inside = (position >= 0) & (position < size)
    slots = position[inside].astype(int)
    return np.bincount(slots, values[inside], size).astype(float), np.bincount(slots, None, size)


def _rounded(distances: pd.Series) -> pd.Series:
    """To the largest round length that is small beside the typical distance."""
    typical = distances.iloc[:: len(distances) // 1000 + 1].median()
    grains = [(5 * HOUR, HOUR), (55 * MINUTE, 5 * MINUTE), (4 * MINUTE, MINUTE)]
    grains += [(55 * SECOND, 10 * SECOND), (0.9 * SECOND, SECOND)]
    grain = next((grain for least, grain in grains if typical >= least), SECOND / 1000)
    rounded = distances.dt.round(grain)
    return rounded.mask(rounded == pd.Timedelta(0), distances)
