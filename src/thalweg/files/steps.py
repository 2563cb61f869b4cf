"""Puts readings on a regular step, whatever their own times."""

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY, HOUR, YEAR
from thalweg.core.errors import InputError
from thalweg.files.table import Table

MAX_STEPS = 50_000_000
COMPLETE = 0.9  # of a step must be covered by readings; a part of a day would be biased
LEAST_WET = 48  # steps, to tell whether rain is accumulated
CHANGE_MONTHS = (3, 4, 9, 10, 11)  # in which clocks go back somewhere


def usual_step(times: pd.Series) -> pd.Timedelta | None:
    """The commonest distance between sorted times, less a logger's jitter."""
    distances = times.diff()
    distances = distances[distances > pd.Timedelta(0)]
    if distances.empty:
        return None
    typical = distances.iloc[:: len(distances) // 1000 + 1].median()
    grain = next(
        g
        for g in map(pd.Timedelta, ("1h", "1min", "1s", "1us"))
        if typical >= 5 * g or g.seconds == 0
    )
    grain = (
        pd.Timedelta("1min")
        if abs(typical.total_seconds() % 60 - 30) > 27 and typical.seconds > 50
        else grain
    )
    return distances.dt.round(grain).replace(pd.Timedelta(0), grain).mode().iloc[0]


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


def are_tips(rain: pd.Series, times: pd.Series, step: pd.Timedelta | None) -> bool:
    """A list of a bucket's tips leaves out the dry steps."""
    if step is None or (rain == 0).mean() > 0.05:
        return False
    distances = times.diff()
    return (
        times.nunique() < 0.6 * ((times.iloc[-1] - times.iloc[0]) / step)
        and (distances > 1.5 * step).mean() > 0.02
    )


def looks_accumulated(rain: pd.Series, times: pd.Series) -> bool:
    """Rain stops as often as it starts. A running total only falls when it is reset."""
    before = rain.shift()
    falls, rises = (rain < before) & (before > 0), rain > before
    if (before > 0).sum() < LEAST_WET or falls.sum() > 0.2 * (before > 0).sum() or rises.sum() < 5:
        return False
    clocks = [(times[rows] - times[rows].dt.normalize()).nunique() for rows in (falls, rises)]
    return bool(rises.sum() >= 3 * falls.sum() or (clocks[0] <= 2 and clocks[1] > 3))


def increments(total: pd.Series) -> pd.Series:
    """A fall to under half is a reset; a smaller one is a weighing gauge's evaporation."""
    seen = total.dropna()
    before = seen.shift().fillna(seen)
    return (seen - before).clip(lower=0).mask(seen < before / 2, seen).reindex(total.index)


def grid(
    first: pd.Timestamp, last: pd.Timestamp, origin: pd.Timestamp, step: pd.Timedelta
) -> pd.DatetimeIndex:
    """The steps that hold `first` to `last`, in phase with `origin`."""
    slack = step / 10
    start, end = ((time + slack - origin) // step for time in (first, last))
    if end - start >= MAX_STEPS:
        raise InputError(
            f"{first} to {last} in steps of {in_words(step)} is over the limit of {MAX_STEPS:,} steps"
        )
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
    values = values.dropna()
    position = ((values.index - times[0]) / step).to_numpy()
    if own is not None and own > step:
        latest = np.searchsorted(position, np.arange(len(times)) + 0.1, "right") - 1
        is_covered = (latest >= 0) & (np.arange(len(times)) + 0.1 - position[latest] < own / step)
        return np.where(is_covered, values.to_numpy()[latest], np.nan) * (
            step / own if is_total else 1
        )
    slots = np.floor(position + (0.5 if own == step else 0.1 * (own / step) if own else 0)).astype(
        int
    )
    inside = (slots >= 0) & (slots < len(times))
    counts = np.bincount(slots[inside], minlength=len(times))
    totals = np.bincount(slots[inside], values.to_numpy()[inside], len(times))
    if own is None:
        return totals
    expected = step / own
    enough = counts >= (1 if is_spot else max(COMPLETE * int(expected), 1))
    scale = (
        np.maximum(expected / np.maximum(counts, 1), 1) if is_total else 1 / np.maximum(counts, 1)
    )
    return np.where(enough, totals * scale, np.nan)


def in_words(step: pd.Timedelta) -> str:
    for name, length in {
        "day": DAY,
        "hour": HOUR,
        "minute": HOUR / 60,
        "second": HOUR / 3600,
    }.items():
        if step % length == pd.Timedelta(0) or name == "second":
            break
    return f"{step / length:g} {name}{'s' * (step != length)}"
