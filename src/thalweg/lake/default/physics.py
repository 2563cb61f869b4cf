"""The water column's parameters, how weather drives it, and its calibration."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from thalweg.lake.casts import Casts
from thalweg.physics import column

LAYERS = 26
DIFFERENCE = 0.005  # spreads; wide enough to step over the kinks where mixing reaches a new layer
TOLERANCE = 1e-3  # the relative gain at which a calibration stops
SPIN_UP = 240  # days of usual weather before a record
STEFAN_BOLTZMANN = 5.67e-8
PRIOR_WEIGHT = 1.0  # of a parameter one spread from its usual value, in profiles 1 °C off

# The usual value and the spread of each; a positive one varies in its logarithm.
POSITIVE = {
    "calm_transfer": (4.0, 1.0),  # W/m²/°C of sensible heat without wind
    "wind_transfer": (1.5, 0.7),  # the same per m/s
    "evaporation": (1.0, 0.5),  # times the Bowen ratio's
    "absorption": (0.9, 0.2),  # of shortwave radiation
    "penetration": (0.5, 0.4),  # share of it that passes the surface
    "clarity": (1.0, 1.0),  # times the extinction usual for a lake that deep
    "stirring": (1.0, 1.5),  # times the wind's work usual for a lake that deep
    "gustiness": (2.0, 0.4),  # the power of the wind speed in that work
    "diffusivity": (1.0, 1.5),  # times the usual
    "damping": (100.0, 1.5),  # m⁴/kg
    "skin": (0.06, 0.7),  # share of the depth
    "taper": (1.0, 0.6),  # the power by which the area shrinks with depth
    "exchange": (0.001, 1.5),  # per day, with the sediment
    "flushing": (0.002, 1.2),  # share of the depth that the mean inflow brings a day
    "mixer": (0.1, 1.5),  # m²/day at the full flow of an oxygenation system
}
SIGNED = {
    "heat": (0.0, 30.0),  # W/m², and its yearly cycle
    "heat_cosine": (0.0, 20.0),
    "heat_sine": (0.0, 20.0),
    "clarity_cosine": (0.0, 0.5),
    "clarity_sine": (0.0, 0.5),
    "stirring_cosine": (0.0, 0.5),
    "stirring_sine": (0.0, 0.5),
    "sediment": (0.0, 4.0),  # °C above the mean air temperature
    "mixer_heat": (0.0, 0.02),  # °C a day at its full flow
}
NAMES = [*POSITIVE, *SIGNED]
USUAL, SPREAD = np.array([*POSITIVE.values(), *SIGNED.values()]).T


class Physics:
    """Runs the column of a lake `depth` m deep under daily `weather`. `climate` is its usual
    weather by day of the year, from 0."""

    def __init__(self, weather: pd.DataFrame, climate: pd.DataFrame, depth: float) -> None:
        days = pd.date_range(end=weather.index[-1], periods=SPIN_UP + len(weather))
        before = climate.iloc[days.day_of_year[:SPIN_UP] - 1]
        given = {name: np.r_[before[name], weather[name]] for name in climate}
        angle = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
        self.season = np.stack([np.cos(angle), np.sin(angle)])
        self.depth, self.mean_air = depth, max(climate["air_temperature"].mean(), column.DENSEST)
        self.edges = depth * np.linspace(0, 1, LAYERS + 1) ** 1.4
        self.centres = (self.edges[1:] + self.edges[:-1]) / 2

        self.air = given["air_temperature"]
        self.wind = given.get("wind", np.full(len(days), 3.0))
        self.vapour = given.get("humidity", 70) / 100 * _saturation(self.air)
        self.longwave = given.get("longwave", 0.82 * STEFAN_BOLTZMANN * (self.air + 273.15) ** 4)
        # Without a record of it, sunshine follows the usual air temperature of a month later.
        warmth = climate["air_temperature"].to_numpy()[(days.day_of_year + 25) % len(climate)]
        self.sun = given.get("shortwave", np.maximum(170 + 8 * (warmth - warmth.mean()), 10))
        self.inflow_temperature = np.maximum(given.get("inflow_temperature", self.air), 0)

        def relative(name: str, usual: str) -> np.ndarray:
            size = climate[name].agg(usual) if name in climate else 0
            return given[name] / size if size > 0 else np.zeros(len(days))

        self.inflow, self.mixer = relative("inflow", "mean"), relative("oxygenation_flow", "max")

    def run(self, x: np.ndarray) -> np.ndarray:
        """(day, layer) for parameters `x`, each in spreads from its usual value."""
        p = parameters(x)

        def cycle(name: str) -> np.ndarray:
            return np.array([p[f"{name}_cosine"], p[f"{name}_sine"]]) @ self.season

        transfer = p["calm_transfer"] + p["wind_transfer"] * self.wind
        latent = p["evaporation"] * transfer / 0.62  # W/m²/hPa
        light = p["absorption"] * self.sun * min(p["penetration"], 1)
        gain = 0.97 * self.longwave + p["absorption"] * self.sun - light + p["heat"] + cycle("heat")
        # Emission and saturation are quadratics in the surface temperature, from 0 to 30 °C.
        daily = [
            gain - 306 + transfer * self.air + latent * (self.vapour - 6.5),
            4.45 + transfer + 0.22 * latent,
            0.027 + 0.0315 * latent,
            light,
            p["clarity"] * 2.5 / self.depth**0.5 * np.exp(cycle("clarity")),
            p["stirring"] * 0.02 * self.depth**2
            * (self.wind / 4) ** p["gustiness"] * np.exp(cycle("stirring")),
            np.full(len(light), p["diffusivity"] * 0.01 * self.depth),
            p["mixer"] * self.mixer,
            p["flushing"] * self.depth * self.inflow,
            self.inflow_temperature,
            self.mean_air + p["sediment"] + p["mixer_heat"] / p["exchange"] * self.mixer,
        ]  # fmt: skip
        area = (1 - self.edges / (1.05 * self.depth)) ** p["taper"]
        state = self.mean_air, p["skin"] * self.depth, p["damping"], min(p["exchange"], 1)
        return column.simulate(self.edges, area, np.stack(daily, axis=1), *state)[SPIN_UP:]

    def calibrate(self, casts: Casts, start: np.ndarray, iterations: int) -> np.ndarray:
        """Least squares on the observations, each date counting the same."""
        at_casts, weight = casts.picker(self.centres), np.sqrt(casts.weight)

        def residuals(x: np.ndarray) -> np.ndarray:
            errors = weight * (at_casts(self.run(x)) - casts.temperature)
            return np.r_[errors, PRIOR_WEIGHT**0.5 * x]

        def jacobian(x: np.ndarray) -> np.ndarray:
            moved = [residuals(x + shift) for shift in DIFFERENCE * np.eye(len(x))]
            return (np.array(moved) - residuals(x)).T / DIFFERENCE

        stopping = {"ftol": TOLERANCE, "max_nfev": iterations}
        return least_squares(residuals, start, jacobian, (-4, 4), **stopping).x


def parameters(x: np.ndarray) -> Mapping[str, float]:
    positive, signed = np.split(SPREAD * x, [len(POSITIVE)])
    values = np.r_[USUAL[: len(POSITIVE)] * np.exp(positive), signed]
    return dict(zip(NAMES, values.tolist(), strict=True))


def _saturation(air: np.ndarray) -> np.ndarray:
    """The vapour pressure of saturated air in hPa."""
    return 6.108 * np.exp(17.27 * air / (air + 237.3))
