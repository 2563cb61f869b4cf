"""What the weather does on the ground above a sewer: snow, and the wetness that lets water in."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from thalweg.core.durations import YEAR
from thalweg.core.settings import Settings
from thalweg.physics.wetness import thaw, wetness
from thalweg.runoff.record import clock

USUAL_DEMAND = 3.0  # mm/day
DRAINAGE = 0.5  # mm/day, which dries the ground even in winter


class Weather(NamedTuple):
    """`rain` and `demand` are in mm/day and `step` in days. `year` has the cosine and the sine of
    the year's angle."""

    rain: np.ndarray
    demand: np.ndarray
    temperature: np.ndarray | None
    year: np.ndarray
    step: float


def weather_in(record: pd.DataFrame, step: float) -> Weather:
    air = record["temperature"].to_numpy(float) if "temperature" in record else None
    if "pet" in record:
        demand = np.maximum(record["pet"].to_numpy(float), 0) / step
    else:
        demand = np.full(len(record), USUAL_DEMAND) if air is None else np.maximum(air + 5, 0) / 7
    angle = 2 * np.pi * ((clock(record) - pd.Timestamp("2000")) / YEAR).to_numpy()
    year = np.stack([np.cos(angle), np.sin(angle)])
    return Weather(record["rain"].to_numpy(float) / step, demand, air, year, step)


class Wetting(NamedTuple):
    """`water` is what reaches the ground, in mm/day."""

    water: np.ndarray
    soil: np.ndarray
    last_soil: float
    snow: np.ndarray


class Ground(Settings):
    """`season` scales the demand for evaporation through the year. Without a `melt_factor`,
    nothing falls as snow. Gains stop growing at the `wettest` soil, where the record ends."""

    capacity: float = Field(gt=0)
    drying: float = Field(gt=0)
    power: float = Field(gt=0)
    wettest: float = Field(default=1, gt=0, le=1)
    season: tuple[float, float] = (0, 0)
    melt_factor: float | None = Field(default=None, gt=0)

    def run(self, weather: Weather, soil: float, pack: float) -> Wetting:
        water, snow = weather.rain, np.zeros(1)
        if self.melt_factor:
            water, snow = thaw(water, weather.temperature, weather.step, pack, self.melt_factor)
        demand = self.drying * (weather.demand * np.exp(self.season @ weather.year) + DRAINAGE)
        x, last = wetness(water, demand, weather.step, float(soil), self.capacity)
        return Wetting(water, x, last, snow)

    def feeds(self, run: Wetting) -> np.ndarray:
        """The water, and its share on wet ground."""
        wet = np.minimum(run.soil / self.wettest, 1) ** self.power
        return np.stack([run.water, run.water * wet])
