"""The paper's features of each day and depth: the weather, the day of the year, growing degree
days, the autoencoder's summary of the last week, the process model's temperature, and depth."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.model import State, following, member_scores
from thalweg.core.stored import Weights
from thalweg.lake.casts import depths_of, process_on
from thalweg.lake.climate import SEASON_MEMORY, climate_of, table_of, usual_before, usual_on
from thalweg.lake.paper import autoencoder
from thalweg.lake.settings import Embedding

DRIVERS = ["air_temperature", "shortwave", "longwave", "humidity", "wind", "rain", "ice", "snow"]
DEGREE_DAY_BASE = 5.0  # °C
USUAL_SEASON_SPREAD = 1.5  # °C, for a file that does not have its own
CODER = "coder."


def usable(drivers: list[str]) -> list[str]:
    return [name for name in DRIVERS if name in drivers]


@dataclass(frozen=True)
class Features:
    """`arrays` holds all that was learnt from the training days: the `depths`, the `climate` and
    its `season_spread`, the usual `growth` of degree days, the autoencoder, and the means and
    standard deviations of the `weather` and of the `others`.

    The state is the last `week` of weather, and the year's `degree_days` so far."""

    arrays: Weights
    drivers: list[str]
    needs_process: bool

    @classmethod
    def fit(cls, training: xr.Dataset, embedding: Embedding, run: int) -> Self:
        """Each `run` has an autoencoder of its own."""
        drivers = usable(list(map(str, training)))
        table = _table(training, drivers)
        climate, growth = climate_of(table)[drivers], _growth(table)
        usual = growth.groupby(pd.DatetimeIndex(growth.index).day_of_year).mean()
        anomaly = (table - usual_on(climate, table.index))["air_temperature"]
        arrays = {
            "depths": depths_of(training),
            "climate": np.ascontiguousarray(climate),
            "season_spread": np.array(anomaly.ewm(span=2 * SEASON_MEMORY).mean().std()),
            "growth": usual.reindex(range(1, 367), fill_value=0).to_numpy(),
        }
        features = cls(arrays, drivers, "process" in training)
        weather = _daily(table, features._usual_degree_days(table.index[0].day_of_year - 1, 0))
        arrays["weather"] = _scale(weather)
        coder = autoencoder.fit(_standardise(weather, arrays["weather"]), embedding, run)
        arrays |= {CODER + name: values for name, values in coder.items()}
        week = features.start(table.index[0], 1)["week"].values[0]
        arrays["others"] = _scale(features._others(np.r_[week, weather], training))
        return features

    @classmethod
    def of_format_1(cls, arrays: Weights, drivers: list[str], needs_process: bool) -> Self:
        """It has no climate but the usual growth, so the other drivers start from their means."""
        climate = np.tile(arrays["weather"][0, : len(drivers)], (len(arrays["growth"]), 1))
        climate[:, drivers.index("air_temperature")] = DEGREE_DAY_BASE + arrays["growth"]
        added = {"climate": climate, "season_spread": np.array(USUAL_SEASON_SPREAD)}
        return cls(arrays | added, drivers, needs_process)

    @property
    def depths(self) -> np.ndarray:
        return self.arrays["depths"]

    @property
    def count(self) -> int:
        return self.arrays["weather"].shape[1] + self.arrays["others"].shape[1]

    def start(self, when: pd.Timestamp, members: int) -> State:
        """After usual weather; for the other members, after a colder or a warmer season."""
        climate = pd.DataFrame(self.arrays["climate"], columns=self.drivers)
        weeks, degree_days = [], []
        for warmer in self.arrays["season_spread"] * member_scores(members):
            usual = usual_before(climate, when, int(self.arrays[CODER + "days"][0]), warmer)
            week = _daily(usual, 0)
            week[:, -1] = [self._usual_degree_days(int(day), warmer) for day in week[:, -2]]
            weeks.append(week)
            degree_days.append(self._usual_degree_days(when.day_of_year - 1, warmer))
        return self._state(weeks, degree_days).assign_coords(next=when)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, np.ndarray]:
        """Also gives the standardised features (member, day, depth, feature)."""
        after, table = following(state, weather, DAY), _table(weather, self.drivers)
        same_year = after["next"].year == table.index[-1].year
        weeks, degree_days, features = [], [], []
        for week, so_far in zip(state["week"].values, state["degree_days"].values, strict=True):
            daily = _daily(table, so_far)
            known = np.r_[week, daily]
            others = _standardise(self._others(known, weather), self.arrays["others"])
            own = _standardise(daily, self.arrays["weather"])
            features.append(np.dstack([self._at_all_depths(own), others]).astype("float32"))
            weeks.append(known[-len(week) :])
            degree_days.append(daily[-1, -1] * same_year)
        return self._state(weeks, degree_days).assign_coords(after), np.stack(features)

    def _others(self, known: np.ndarray, weather: xr.Dataset) -> np.ndarray:
        """(day, depth, feature), from the daily features of these days and of the week before."""
        coder = {k.removeprefix(CODER): v for k, v in self.arrays.items() if k.startswith(CODER)}
        codes = autoencoder.encode(coder, _standardise(known, self.arrays["weather"]))
        process = [process_on(weather, self.depths)] if self.needs_process else []
        depth = np.tile(self.depths, (len(codes), 1))
        return np.dstack([self._at_all_depths(codes), *process, depth])

    def _at_all_depths(self, daily: np.ndarray) -> np.ndarray:
        return daily[:, None].repeat(len(self.depths), axis=1)

    def _usual_degree_days(self, days: int, warmer: float) -> float:
        """Of a year's first `days`."""
        growth = self.arrays["growth"][:days]
        return float(np.maximum(growth + warmer * (growth > 0), 0).sum())

    def _state(self, weeks: list[np.ndarray], degree_days: list[float]) -> State:
        return xr.Dataset(
            {
                "week": (("member", "day", "daily"), np.stack(weeks)),
                "degree_days": ("member", degree_days, {"units": "K day"}),
            },
            {"daily": [*self.drivers, "day_of_year", "degree_days"]},
        )


def _table(weather: xr.Dataset, drivers: list[str]) -> pd.DataFrame:
    """Snow counts by whether it falls."""
    table = table_of(weather, drivers)
    return table.assign(snow=(table["snow"] > 0).astype(float)) if "snow" in table else table


def _daily(table: pd.DataFrame, so_far: float) -> np.ndarray:
    """(day, feature): the drivers, the day of the year, and the degree days since 1 January, of
    which the first year had `so_far`."""
    days = pd.DatetimeIndex(table.index)
    degree_days = _growth(table).groupby(days.year).cumsum() + so_far * (days.year == days.year[0])
    return np.c_[table, days.day_of_year, degree_days]


def _growth(table: pd.DataFrame) -> pd.Series:
    return (table["air_temperature"] - DEGREE_DAY_BASE).clip(lower=0)


def _scale(features: np.ndarray) -> np.ndarray:
    values = features.reshape(-1, features.shape[-1])
    spread = values.std(axis=0)
    return np.stack([values.mean(axis=0), np.where(spread > 1e-9, spread, 1)])


def _standardise(features: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return (features - scale[0]) / scale[1]
