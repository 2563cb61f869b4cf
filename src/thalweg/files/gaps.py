"""Fills gaps in the weather, and says how unsure the filling is."""

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.model import LONG_GAP, SPREAD, rain_gauges
from thalweg.files.steps import in_words
from thalweg.files.table import announce

MEMORY = 2 * DAY  # of the weather's departure from the usual
AFTER_RAIN = DAY / 4  # at least, for which flows are left out
SEASON_DAYS = 30
WITH_SPREAD = ("rain", "temperature", "air_temperature", "tmax", "tmin", "shortwave")
ANY_GAP = ("upstream",)  # has a spread too, but no model starts anew for it


def filled(weather: pd.DataFrame, step: pd.Timedelta) -> pd.DataFrame:
    """Without gaps. Where there were some in what drives a model most, `<name>_spread` is the
    standard deviation of what fills them, and 0 elsewhere. Each of several rain gauges gets what
    fills their mean."""
    result, gauges = weather.copy(deep=False), rain_gauges(weather)
    for name in weather.columns[weather.isna().any() & ~weather.columns.isin(gauges)]:
        values, missing = weather[name], weather[name].isna()
        if missing.all():
            raise InputError(f"there is no {name} from {weather.index[0]} to {weather.index[-1]}")
        lengths = run_lengths(missing.to_numpy())
        result[name], spread = _rain(values, lengths) if name == "rain" else _smooth(values, step)
        if name in WITH_SPREAD + ANY_GAP:
            result[name + SPREAD] = np.where(missing, np.maximum(spread, 1e-9), 0)
        longest = lengths.max() * step
        restart = "; the model starts anew after it" * (longest >= LONG_GAP and name in WITH_SPREAD)
        how = "the usual rain" if name == "rain" else "what is usual and what was seen around them"
        announce(
            f"{name}: filled {missing.sum():,} of {len(missing):,} steps with {how}, the first at "
            f"{missing.idxmax()}. The longest gap is {in_words(longest)}{restart}"
        )
    return result.assign(**{name: weather[name].fillna(result["rain"]) for name in gauges})


def from_each_other(gauges: pd.DataFrame) -> pd.DataFrame:
    """Each rain gauge's gaps from the others, scaled by their catch when both were working."""
    result = gauges.copy()
    for name in gauges.columns[gauges.isna().any()] if gauges.shape[1] > 1 else []:
        others = gauges.drop(columns=name).mean(axis="columns")
        both = gauges[name].notna() & others.notna()
        catch = gauges[name][both].sum(), others[both].sum()
        ratio = np.clip(catch[0] / catch[1], 0.5, 2) if min(catch) > 0 else 1
        result[name] = gauges[name].fillna(ratio * others)
    if count := int(result.count().sum() - gauges.count().sum()):
        announce(f"rain: filled {count:,} readings from the other gauges")
    return result


def with_known_rain(flow: pd.Series, rain: pd.Series, step: pd.Timedelta) -> pd.Series:
    """Without the flows that unknown rain may have raised: the longer a gap, the longer after."""
    if not (lengths := run_lengths(rain.isna().to_numpy())).any():
        return flow
    rows = np.arange(len(flow))
    after = np.clip(3 * lengths, AFTER_RAIN / step, LONG_GAP / step)
    unsure = np.maximum.accumulate(np.where(lengths, rows + after, -1)) >= rows
    if count := flow[unsure].count():
        announce(f"{count:,} flows during or after unknown rain are neither fitted nor scored")
    return flow.mask(unsure)


def run_lengths(marked: np.ndarray) -> np.ndarray:
    """For each marked step the length of its run, and 0 for the others."""
    runs = np.cumsum(np.diff(marked, prepend=False))
    return np.bincount(runs)[runs] * marked


def _rain(rain: pd.Series, lengths: np.ndarray) -> tuple[pd.Series, np.ndarray]:
    """The mean keeps the water balance. The spread is that of totals as long as the gap."""
    total = np.r_[0, np.cumsum(rain.dropna().to_numpy())]
    windows = np.unique(np.geomspace(1, max(len(total) // 4, 1), 12).astype(int))
    spreads = [np.std(total[n:] - total[:-n]) / n for n in windows]
    by_month = rain.groupby(pd.DatetimeIndex(rain.index).month)
    is_long = rain.count() * (rain.index[1] - rain.index[0]) > 700 * DAY
    usual = by_month.transform("mean") if is_long else rain.mean()
    return rain.fillna(usual).fillna(rain.mean()), np.interp(lengths, windows, spreads)


def _smooth(values: pd.Series, step: pd.Timedelta) -> tuple[pd.Series, np.ndarray]:
    """The usual value of the date and hour, plus the departures on either side, which fade."""
    times, rows = pd.DatetimeIndex(values.index), np.arange(len(values))
    by_date = values.groupby(times.day_of_year).mean().reindex(range(1, 367))
    around = pd.concat([by_date] * 3, ignore_index=True).rolling(SEASON_DAYS, 1, center=True).mean()
    usual = around.interpolate().to_numpy()[365 + times.day_of_year]
    usual = usual + (values - usual).groupby(times.hour).transform("mean").fillna(0).to_numpy()
    departure, seen = values.to_numpy() - usual, rows[values.notna()]
    distance = np.abs(rows - seen[np.rint(np.interp(rows, seen, np.arange(len(seen)))).astype(int)])
    kept = np.exp(-np.maximum(distance - 1, 0) * (step / MEMORY))
    guess = usual + kept * np.interp(rows, seen, departure[seen])
    spread = departure[seen].std() * np.sqrt(1 - np.exp(-2 * distance * (step / MEMORY)))
    return values.fillna(pd.Series(guess, times).clip(values.min(), values.max())), spread
