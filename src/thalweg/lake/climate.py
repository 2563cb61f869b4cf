"""The weather that is usual at a lake. A climate is a table by day of the year, from 0."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError

HARMONICS = 2
YEAR = 365.25  # days
SEASON_MEMORY = 20  # days over which the anomaly of a warm or a cold season is smoothed


def table_of(weather: xr.Dataset, drivers: list[str]) -> pd.DataFrame:
    if missing := [name for name in drivers if name not in weather]:
        raise InputError(f"the weather has no {', '.join(missing)}")
    return pd.DataFrame({name: weather[name].values for name in drivers}, weather.indexes["time"])


def climate_of(weather: pd.DataFrame) -> pd.DataFrame:
    """By day of the year, from two harmonics, or one where under a year is known."""
    count = HARMONICS if len(weather) >= 365 else 1

    def terms(day: np.ndarray) -> np.ndarray:
        angle = 2 * np.pi * np.outer(day, np.arange(count + 1)) / YEAR
        return np.c_[np.cos(angle), np.sin(angle[:, 1:])]

    weather = weather.sort_index(axis="columns")
    fitted = np.linalg.lstsq(
        terms(pd.DatetimeIndex(weather.index).day_of_year.to_numpy()), weather
    )[0]
    usual = pd.DataFrame(terms(np.arange(1, 367)) @ fitted, columns=weather.columns)
    return usual.clip(weather.min().where(weather.min() >= 0, -np.inf) * 0.5, axis="columns")


def usual_on(climate: pd.DataFrame, days: pd.Index) -> pd.DataFrame:
    return climate.iloc[pd.DatetimeIndex(days).day_of_year - 1].set_axis(days)


def usual_before(
    climate: pd.DataFrame, when: pd.Timestamp, days: int, warmer: float = 0
) -> pd.DataFrame:
    """The weather of the `days` before `when`, in a season that is `warmer` by so many °C."""
    usual = usual_on(climate, pd.date_range(end=when - DAY, periods=days))
    return usual.assign(air_temperature=usual["air_temperature"] + warmer)


def coldest_day(climate: pd.DataFrame) -> int:
    """In days from 1 January; negative in the last two months."""
    return (int(np.argmin(climate["air_temperature"])) + 60) % 365 - 60


def lake_year(days: pd.DatetimeIndex, coldest_day: int) -> np.ndarray:
    """The year in which each day's cycle began, at the coldest time, in either hemisphere."""
    return (days - pd.Timedelta(days=coldest_day)).year.to_numpy()
