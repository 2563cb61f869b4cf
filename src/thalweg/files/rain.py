"""Rain as gauges write it: a running total, or a list that leaves out the dry times."""

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY

LEAST_WET = 48  # steps, to tell whether rain is accumulated
RESET = 0.9  # of a running total; a smaller fall is a weighing gauge's noise or evaporation


def are_tips(rain: pd.Series, times: pd.Series, step: pd.Timedelta) -> bool:
    """Whether the times that have no reading were dry. Both are indexed by the file's rows."""
    seen = rain.notna()
    rain, after = rain[seen], -times[seen].diff(-1) / step
    skips = after > 1.5
    if skips.mean() < 0.02 or (rain > 0).sum() < 2:
        return False
    if (rain == 0).mean() > 0.05:  # a logger may also write a row every hour or day
        return bool(after[rain == 0].quantile(0.75) > 4 * max(after[rain > 0].median(), 1))
    rows = times.index.to_series().diff(-1).abs()[seen]
    if (rows[skips] == after[skips].round()).mean() > 0.8:  # the file has them, but not picked
        return False
    is_sparse = after.mean() > 1 / 0.6
    is_irregular = after.between(0.8, 1.2).mean() < 0.5
    # A gauge sees nothing below its resolution, whereas a weather model may always drizzle.
    is_coarse = rain.min() > 0 and (rain == rain.min()).sum() > 2 and rain.nunique() > 1
    return bool(is_sparse or is_irregular or (is_coarse and skips.mean() > 0.1))


def resolution(times: pd.Series) -> pd.Timedelta:
    """The longest step that all the times lie on."""
    distances = times.diff().dropna().dt.total_seconds().round().astype(int)
    return pd.Timedelta(seconds=max(np.gcd.reduce(distances), 1))


def looks_accumulated(rain: pd.Series, times: pd.Series) -> bool:
    """Rain stops as often as it starts. A running total only falls when it is reset."""
    before = rain.shift()
    change, wet = (rain - before).round(6), (before > 0).sum()
    falls, rises = change < 0, change > 0
    if wet < LEAST_WET or falls.sum() > 0.2 * wet or rises.sum() < 8:
        return False
    clocks = [_clock(times[rows]).nunique() for rows in (falls, rises)]
    return bool(rises.sum() >= 3 * falls.sum() or (clocks[0] <= 2 and clocks[1] > 3))


def is_by_step(rain: pd.Series, times: pd.Series) -> bool:
    """Whether it falls too often, and at too many times of day, to be a running total."""
    falls = rain < RESET * rain.shift()
    is_scheduled = falls.sum() > 8 and _clock(times[falls]).nunique() <= 4 < _clock(times).nunique()
    return falls.sum() > max(0.2 * (rain > 0).sum(), 1) and not is_scheduled


def increments(total: pd.Series, times: pd.Series) -> pd.Series:
    """The rises above the highest total since the last reset."""
    seen = total.dropna()
    before, clock = seen.shift(), _clock(times[seen.index])
    resets = seen < RESET * before
    # A daily reset is hidden where the new day begins with more rain than the last one had.
    is_daily = resets[before > 0].groupby(clock).agg(["mean", "sum"]).query("mean > 0.5 & sum > 2")
    resets |= clock.isin(is_daily.index) & (times.diff().median() < DAY)
    rises = seen.groupby(resets.cumsum()).cummax().diff().fillna(0)
    return rises.mask(resets, seen).reindex(total.index)


def _clock(times: pd.Series) -> pd.Series:
    local = times.dt.tz_localize(None)
    return local - local.dt.normalize()
