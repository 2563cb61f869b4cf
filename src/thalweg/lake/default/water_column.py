"""The water column's parameters, how weather drives it, and its calibration."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from thalweg.lake.casts import Casts
from thalweg.lake.climate import YEAR, usual_before
from thalweg.physics.column import Basin, Column, Forcing, simulate
from thalweg.physics.density import DENSEST

LAYERS = 26
THICKENING = 1.4  # the power by which the layers' edges spread out with depth
APEX = 1.05  # times the depth: where the area would shrink to nothing
DIFFERENCE = 0.005  # spreads; wide enough to step over the kinks where mixing reaches a new layer
TOLERANCE = 1e-3  # the relative gain at which a calibration stops
SPIN_UP = 240  # days of usual weather before a record
STARTS = 16  # days of a record on which the usual start is tried
TRIED = 2.0  # °C by which those starts are made colder and warmer
LIMIT = 4  # spreads that a parameter may lie from its usual value
PRIOR_WEIGHT = 1.0  # of a parameter one spread from its usual value, in profiles 1 °C off

KELVIN = 273.15
STEFAN_BOLTZMANN = 5.67e-8  # W/m²/K⁴
WATER_EMISSIVITY, AIR_EMISSIVITY = 0.97, 0.82
BOWEN = 0.62  # hPa/°C
# Quadratics in the surface temperature, from 0 to 30 °C: the constant, per °C and per °C².
EMISSION = (306, 4.45, 0.027)  # W/m²
SATURATION = (6.5, 0.22, 0.0315)  # hPa

# What is usual for a lake that is D m deep.
EXTINCTION = 2.5  # 1/m, over √D
WORK, WORK_WIND = 0.02, 4  # J/m² a day, times D², at a wind of so many m/s
DIFFUSIVITY = 0.01  # m²/day, times D

# What stands in for a driver without a record.
WIND, HUMIDITY = 3.0, 70  # m/s and %
SUN, LEAST_SUN = 170, 10  # W/m²
SUN_PER_DEGREE, SUN_LEAD = 8, 25  # W/m² per °C of the usual air temperature so many days later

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


class WaterColumn:
    """The column of a lake `depth` m deep under daily `weather`. Parameters `x` count spreads
    from their usual values. `dimming` (W/m²) is taken off the stand-in for sunshine."""

    def __init__(
        self, weather: pd.DataFrame, climate: pd.DataFrame, depth: float, dimming: float = 0
    ) -> None:
        day = pd.DatetimeIndex(weather.index).day_of_year.to_numpy()
        given = {name: weather[name].to_numpy(float, copy=True) for name in climate}
        angle = 2 * np.pi * day / YEAR
        self.season = np.stack([np.cos(angle), np.sin(angle)])
        self.depth, self.mean_air = depth, max(climate["air_temperature"].mean(), DENSEST)
        self.edges = depth * np.linspace(0, 1, LAYERS + 1) ** THICKENING
        self.centres = (self.edges[1:] + self.edges[:-1]) / 2

        self.air = given["air_temperature"]
        self.wind = given.get("wind", np.full(len(day), WIND))
        self.vapour = given.get("humidity", HUMIDITY) / 100 * _saturation(self.air)
        sky = AIR_EMISSIVITY * STEFAN_BOLTZMANN * (self.air + KELVIN) ** 4
        self.longwave = given.get("longwave", sky)
        sun = SUN + sun_anomaly(climate, day) - dimming
        self.sun = given.get("shortwave", np.maximum(sun, LEAST_SUN))
        self.inflow_temperature = np.maximum(given.get("inflow_temperature", self.air), 0)

        def relative(name: str, usual: str) -> np.ndarray:
            size = climate[name].agg(usual) if name in climate else 0
            return given[name] / size if size > 0 else np.zeros(len(day))

        self.inflow, self.mixer = relative("inflow", "mean"), relative("oxygenation_flow", "max")

    def run(self, x: np.ndarray, start: Column | None = None) -> tuple[Column, np.ndarray]:
        """The last state and the temperature (day, layer). A spin-up has no `start`: its water
        begins at the mean air temperature."""
        p = parameters(x)
        basin = Basin(
            edges=self.edges,
            area=(1 - self.edges / (APEX * self.depth)) ** p["taper"],
            skin=p["skin"] * self.depth,
            damping=p["damping"],
            exchange=min(p["exchange"], 1.0),
        )
        start = start or Column(np.full(LAYERS, self.mean_air), np.zeros(LAYERS), 0.0)
        return simulate(basin, self._forcing(p), start)

    def _forcing(self, p: Mapping[str, float]) -> Forcing:
        def cycle(name: str) -> np.ndarray:
            return np.array([p[f"{name}_cosine"], p[f"{name}_sine"]]) @ self.season

        transfer = p["calm_transfer"] + p["wind_transfer"] * self.wind
        latent = p["evaporation"] * transfer / BOWEN  # W/m²/hPa
        sun = p["absorption"] * self.sun
        light = sun * min(p["penetration"], 1)
        gain = WATER_EMISSIVITY * self.longwave + sun - light + p["heat"] + cycle("heat")
        gusts = (self.wind / WORK_WIND) ** p["gustiness"]
        return Forcing(
            gain=gain - EMISSION[0] + transfer * self.air + latent * (self.vapour - SATURATION[0]),
            loss=EMISSION[1] + transfer + SATURATION[1] * latent,
            curvature=EMISSION[2] + SATURATION[2] * latent,
            light=light,
            extinction=p["clarity"] * EXTINCTION / self.depth**0.5 * np.exp(cycle("clarity")),
            work=p["stirring"] * WORK * self.depth**2 * gusts * np.exp(cycle("stirring")),
            diffusivity=np.full(len(light), p["diffusivity"] * DIFFUSIVITY * self.depth),
            mixer=p["mixer"] * self.mixer,
            inflow=p["flushing"] * self.depth * self.inflow,
            inflow_temperature=self.inflow_temperature,
            surroundings=self.mean_air
            + p["sediment"]
            + p["mixer_heat"] / p["exchange"] * self.mixer,
        )


class Calibration:
    """Fits the column to casts within the `weather`, after a spin-up in usual weather."""

    def __init__(self, weather: pd.DataFrame, climate: pd.DataFrame, depth: float) -> None:
        self.spin_up = WaterColumn(usual_before(climate, weather.index[0], SPIN_UP), climate, depth)
        self.record = WaterColumn(weather, climate, depth)
        self.days, self.climate = weather.index, climate

    def profiles(self, x: np.ndarray) -> np.ndarray:
        return self.record.run(x, self.spin_up.run(x)[0])[1]

    def start_spread(self, x: np.ndarray) -> float:
        """The °C by which a spin-up must be colder or warmer to end as far from the usual state as
        the column does under the real weather."""
        days = np.linspace(0, len(self.days) - 1, STARTS + 1).astype(int)[1:]

        def starts(warmer: float) -> np.ndarray:
            weathers = (usual_before(self.climate, day, SPIN_UP, warmer) for day in self.days[days])
            columns = (WaterColumn(w, self.climate, self.record.depth) for w in weathers)
            return np.array([column.run(x)[0].water for column in columns])

        usual = starts(0)
        real = np.square(self.profiles(x)[days - 1] - usual).mean() ** 0.5
        tried = np.square([starts(-TRIED) - usual, starts(TRIED) - usual]).mean() ** 0.5
        return float(TRIED * real / tried)

    def fit(self, casts: Casts, start: np.ndarray, iterations: int) -> np.ndarray:
        """Least squares on the observations, each date counting the same."""
        at_casts, weight = casts.picker(self.record.centres), np.sqrt(casts.weight)

        def residuals(x: np.ndarray) -> np.ndarray:
            errors = weight * (at_casts(self.profiles(x)) - casts.temperature)
            return np.r_[errors, PRIOR_WEIGHT**0.5 * x]

        def jacobian(x: np.ndarray) -> np.ndarray:
            moved = [residuals(x + shift) for shift in DIFFERENCE * np.eye(len(x))]
            return (np.array(moved) - residuals(x)).T / DIFFERENCE

        stopping = {"ftol": TOLERANCE, "max_nfev": iterations}
        return least_squares(residuals, start, jacobian, (-LIMIT, LIMIT), **stopping).x


def parameters(x: np.ndarray) -> Mapping[str, float]:
    positive, signed = np.split(SPREAD * x, [len(POSITIVE)])
    values = np.r_[USUAL[: len(POSITIVE)] * np.exp(positive), signed]
    return dict(zip(NAMES, values.tolist(), strict=True))


def sun_anomaly(climate: pd.DataFrame, day_of_year: np.ndarray) -> np.ndarray:
    """In W/m²: without a record of it, sunshine runs ahead of the usual air temperature."""
    air = climate["air_temperature"].to_numpy()
    return SUN_PER_DEGREE * (air[(day_of_year + SUN_LEAD) % len(air)] - air.mean())


def _saturation(air: np.ndarray) -> np.ndarray:
    """The vapour pressure of saturated air in hPa (Tetens 1930)."""
    return 6.108 * np.exp(17.27 * air / (air + 237.3))
