"""A made-up lake: heat diffusion and convective mixing under generated weather."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from thalweg.physics.column import stabilise

START = "2001-01-01"
LAYER = 1.0  # m
DEPTHS = np.arange(12) * LAYER
HEAT_CAPACITY = 4.18e6 / 86400 * LAYER  # W day m⁻² K⁻¹ of one layer
DAYS_BETWEEN_CASTS = 5
SENSOR_NOISE = 0.05  # °C


def generate(years: int, seed: int) -> dict[str, pd.DataFrame]:
    """Daily weather, the output of a badly calibrated process model, and noisy casts."""
    rng = np.random.default_rng(seed)
    weather = _weather(years, rng)
    truth = simulate(weather, extinction=0.7, diffusivity=0.03)
    modelled = simulate(weather, extinction=0.4, diffusivity=0.08)
    casts = truth.iloc[::DAYS_BETWEEN_CASTS]
    return {
        "weather": weather.assign(ice=(modelled[0.0] == 0).astype(int)).round(4).reset_index(),
        "glm": _long(modelled),
        "profiles": _long(casts + rng.normal(0, SENSOR_NOISE, casts.shape)),
    }


def simulate(weather: pd.DataFrame, extinction: float, diffusivity: float) -> pd.DataFrame:
    """Temperature by day and depth, for a light extinction in 1/m and a diffusivity in m²/day."""
    absorbed = -np.diff(np.exp(-extinction * DEPTHS), append=0)
    column = np.full(len(DEPTHS), 3.5)
    profiles = []
    for day in weather.itertuples():
        frozen = column[0] <= 0
        column = column + (0.02 if frozen else 0.4) * day.ShortWave * absorbed / HEAT_CAPACITY
        column[0] += (12 + 3 * day.WindSpeed) * (day.AirTemp - column[0]) / HEAT_CAPACITY / 2
        stirring = 0 if frozen else 0.03 * day.WindSpeed**2 * np.exp(-DEPTHS[1:] / 1.5)
        column = _diffuse(column, diffusivity + stirring * np.ones(len(DEPTHS) - 1))
        column = stabilise(column[None])[0]  # below 0 °C the heat goes into ice
        profiles.append(column)
    return pd.DataFrame(profiles, weather.index, pd.Index(DEPTHS, name="depth"))


def _diffuse(column: np.ndarray, diffusivity: np.ndarray) -> np.ndarray:
    """One implicit day of diffusion, with no flux through the surface or the bed."""
    gradient = np.diff(np.eye(len(column)), axis=0) / LAYER
    return np.linalg.solve(np.eye(len(column)) + gradient.T * diffusivity @ gradient, column)


def _weather(years: int, rng: np.random.Generator) -> pd.DataFrame:
    start = pd.Timestamp(START)
    days = pd.date_range(start, start + pd.DateOffset(years=years), inclusive="left", name="time")
    phase = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
    warmth, cloud, gust = lfilter([0.6], [1, -0.8], rng.standard_normal((3, len(days))))
    air = 8 - 14 * np.cos(phase - 0.35) + 3 * warmth
    return pd.DataFrame(
        {
            "AirTemp": air,
            "ShortWave": (160 - 110 * np.cos(phase + 0.17)) * (1 - 0.3 * np.tanh(cloud)),
            "LongWave": 5.67e-8 * (air + 273.15) ** 4 * (0.82 + 0.08 * np.tanh(cloud)),
            "RelHum": 72 + 15 * np.tanh(cloud),
            "WindSpeed": 3.5 * np.exp(0.35 * gust),
            "Rain": rng.exponential(0.008, len(days)) * (cloud > 0.5),
        },
        days,
    )


def _long(profiles: pd.DataFrame) -> pd.DataFrame:
    return profiles.round(3).stack().rename("temp").reset_index()
