"""The water column's parameters, how weather drives it, and its calibration."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from thalweg.lake.casts import Casts, regrid
from thalweg.lake.climate import YEAR, usual_before
from thalweg.lake.default.prior import Prior
from thalweg.physics.column import Basin, Column, Forcing, simulate
from thalweg.physics.density import DENSEST
from thalweg.physics.ice import Cover

LAYERS = 26
THICKENING = 1.4  # the power by which the layers' edges spread out with depth
LEAST_AREA = 0.003  # share of the surface
APEX = 1.05  # times the depth: where the area would shrink to nothing
DIFFERENCE = 0.005  # spreads; wide enough to step over the kinks where mixing reaches a new layer
ITERATIONS = 12
TOLERANCE = 3e-3  # the relative gain at which a calibration stops
SPIN_UP = 240  # days of usual weather before a record
STARTS = 16  # days of a record on which the usual start is tried
TRIED = 2.0  # °C by which those starts are made colder and warmer
LIMIT = 4  # spreads that a parameter may lie from its usual value
ODD = 1.5  # °C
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
SECCHI, SECCHI_SPREAD = 1.7, 0.3  # the extinction times the Secchi depth; its share of the spread
BELOW, LEAST_DEPTH = 0.03, 5  # without a bathymetry: the share of D below the casts, and D in m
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
# Positive too. A file of format 1 ends before these.
WINTER_AND_BED = {
    "bed": (0.02, 1.0),  # m/day of exchange with the sediment
    "snowfall": (0.003, 0.7),  # m a day of frost
    "ice_albedo": (0.35, 0.3),
    "calm": (0.1, 0.3),  # share of the wind's work below 4 °C; few casts tell when ice forms
    "below": (1.0, 1.0),  # times the usual water below the deepest cast
}
PARAMETERS = POSITIVE | SIGNED | WINTER_AND_BED
NAMES = list(PARAMETERS)
WITHOUT_WINTER = {"bed": 0.0, "snowfall": 0.0, "ice_albedo": 0.0, "calm": 1.0, "below": 0.0}


class Site(NamedTuple):
    """What is known of a lake besides its casts. `area` is by `depths`, and both are empty without
    a bathymetry. `seasons` is, by day of the year, how far the fitted yearly cycles apply."""

    deepest: float
    depths: np.ndarray
    area: np.ndarray
    secchi: float  # m, or NaN
    seasons: np.ndarray


class Simulated(NamedTuple):
    end: Column
    temperature: np.ndarray  # (day, layer)
    ice: np.ndarray
    centres: np.ndarray

    def at(self, depths: np.ndarray) -> np.ndarray:
        return regrid(self.temperature, self.centres, depths)


class WaterColumn:
    """The column of a `site` under daily `weather`. Parameters `x` count spreads from their
    textbook values. `dimming` (W/m²) is taken off the stand-in for sunshine."""

    def __init__(
        self, weather: pd.DataFrame, climate: pd.DataFrame, site: Site, dimming: float = 0
    ) -> None:
        day = pd.DatetimeIndex(weather.index).day_of_year.to_numpy()
        given = {name: weather[name].to_numpy(float, copy=True) for name in climate}
        angle = 2 * np.pi * day / YEAR
        self.season = site.seasons[day - 1] * np.stack([np.cos(angle), np.sin(angle)])
        self.site, self.mean_air = site, max(climate["air_temperature"].mean(), DENSEST)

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

    def run(self, x: np.ndarray, start: Column | None = None) -> Simulated:
        """A spin-up has no `start`: its water begins at the mean air temperature."""
        p = parameters(x)
        edges, area = layers(self.site, p)
        depth = edges[-1]
        basin = Basin(
            edges=edges,
            area=area,
            skin=p["skin"] * depth,
            damping=p["damping"],
            exchange=min(p["exchange"], 1.0),
            bed=p["bed"],
            calm=min(p["calm"], 1.0),
            cover=Cover(p["snowfall"], min(p["ice_albedo"], 0.65)),
            is_plain=len(x) < len(NAMES),
        )
        even = np.full(LAYERS, self.mean_air)
        start = start or Column(even, np.zeros(LAYERS), even, 0.0, 0.0)
        end, temperature, ice = simulate(basin, self._forcing(p, depth), start)
        return Simulated(end, temperature, ice, (edges[1:] + edges[:-1]) / 2)

    def _forcing(self, p: Mapping[str, float], depth: float) -> Forcing:
        def cycle(name: str) -> np.ndarray:
            return np.array([p[f"{name}_cosine"], p[f"{name}_sine"]]) @ self.season

        transfer = p["calm_transfer"] + p["wind_transfer"] * self.wind
        latent = p["evaporation"] * transfer / BOWEN  # W/m²/hPa
        sun = p["absorption"] * self.sun
        light = sun * min(p["penetration"], 1)
        gain = WATER_EMISSIVITY * self.longwave + sun - light + p["heat"] + cycle("heat")
        gusts = (self.wind / WORK_WIND) ** p["gustiness"]
        extinction = (
            EXTINCTION / depth**0.5 if np.isnan(self.site.secchi) else SECCHI / self.site.secchi
        )
        return Forcing(
            gain=gain - EMISSION[0] + transfer * self.air + latent * (self.vapour - SATURATION[0]),
            loss=EMISSION[1] + transfer + SATURATION[1] * latent,
            curvature=EMISSION[2] + SATURATION[2] * latent,
            light=light,
            extinction=p["clarity"] * extinction * np.exp(cycle("clarity")),
            work=p["stirring"] * WORK * depth**2 * gusts * np.exp(cycle("stirring")),
            diffusivity=np.full(len(light), p["diffusivity"] * DIFFUSIVITY * depth),
            mixer=p["mixer"] * self.mixer,
            inflow=p["flushing"] * depth * self.inflow,
            inflow_temperature=self.inflow_temperature,
            surroundings=self.mean_air
            + p["sediment"]
            + p["mixer_heat"] / p["exchange"] * self.mixer,
            sun=self.sun,
            warming=sun - light,
            air=self.air,
        )


class Calibration:
    """Fits the column to casts within the `weather`, after a spin-up in usual weather."""

    def __init__(self, weather: pd.DataFrame, climate: pd.DataFrame, site: Site) -> None:
        self.spin_up = WaterColumn(usual_before(climate, weather.index[0], SPIN_UP), climate, site)
        self.record = WaterColumn(weather, climate, site)
        self.days, self.climate, self.site = weather.index, climate, site

    def run(self, x: np.ndarray) -> Simulated:
        return self.record.run(x, self.spin_up.run(x).end)

    def told(self) -> list[str]:
        """The parameters that act on this lake."""
        idle = {
            "taper": len(self.site.area),
            "below": len(self.site.area),
            "flushing": not self.record.inflow.any(),
            **dict.fromkeys(["mixer", "mixer_heat"], not self.record.mixer.any()),
            **dict.fromkeys(["snowfall", "ice_albedo", "calm"], self.record.air.min() > 0),
        }
        return [name for name in NAMES if not idle.get(name)]

    def start_spread(self, x: np.ndarray) -> float:
        """The °C by which a spin-up must be colder or warmer to end as far from the usual state as
        the column does under the real weather."""
        days = np.linspace(0, len(self.days) - 1, STARTS + 1).astype(int)[1:]

        def starts(warmer: float) -> np.ndarray:
            weathers = (usual_before(self.climate, day, SPIN_UP, warmer) for day in self.days[days])
            columns = (WaterColumn(w, self.climate, self.site) for w in weathers)
            return np.array([column.run(x).end.water for column in columns])

        usual = starts(0)
        real = np.square(self.run(x).temperature[days - 1] - usual).mean() ** 0.5
        tried = np.square([starts(-TRIED) - usual, starts(TRIED) - usual]).mean() ** 0.5
        return float(TRIED * real / tried)

    def fit(self, casts: Casts, prior: Prior) -> np.ndarray:
        """Least squares on the observations, each date counting the same, from the prior's mean."""
        mean, spread = prior.mean[NAMES], prior.spread[NAMES]
        if not np.isnan(self.site.secchi):
            mean["clarity"], spread["clarity"] = 0, SECCHI_SPREAD
        # From the prior's standard deviations of the parameters that act, to textbook spreads.
        scale, centre = np.diag(spread)[:, np.isin(NAMES, self.told())], mean.to_numpy()
        weight = np.sqrt(casts.say)

        @lru_cache(1)
        def residuals(z: tuple[float, ...]) -> np.ndarray:
            run = self.run(centre + scale @ z)
            errors = tamed(casts.picker(run.centres)(run.temperature) - casts.temperature)
            return np.r_[weight * errors, PRIOR_WEIGHT**0.5 * np.array(z)]

        def jacobian(z: np.ndarray) -> np.ndarray:
            here = residuals(tuple(z))
            moved = [residuals(tuple(z + shift)) for shift in DIFFERENCE * np.eye(len(z))]
            return (np.array(moved) - here).T / DIFFERENCE

        start, stopping = np.zeros(scale.shape[1]), {"ftol": TOLERANCE, "max_nfev": ITERATIONS}
        found = scipy.optimize.least_squares(
            lambda z: residuals(tuple(z)), start, jacobian, (-LIMIT, LIMIT), **stopping
        )
        return centre + scale @ found.x


def parameters(x: np.ndarray) -> Mapping[str, float]:
    return WITHOUT_WINTER | {
        name: spread * score if name in SIGNED else usual * math.exp(spread * score)
        for (name, (usual, spread)), score in zip(PARAMETERS.items(), x.tolist(), strict=False)
    }


def tamed(errors: np.ndarray) -> np.ndarray:
    """Their squares grow only linearly beyond `ODD`, so a sensor that slipped does little harm."""
    return errors * np.sqrt(2 / (1 + np.hypot(1, errors / ODD)))


def layers(site: Site, p: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """Their edges, and the area there as a share of the surface."""
    shares, depth = np.linspace(0, 1, LAYERS + 1) ** THICKENING, site.deepest
    if len(site.area):
        area = np.interp(depth * shares, site.depths, site.area) / site.area[0]
        return depth * shares, np.maximum(area, LEAST_AREA)
    depth += p["below"] * max(BELOW * depth, LEAST_DEPTH - depth)
    return depth * shares, (1 - shares / APEX) ** p["taper"]


def sun_anomaly(climate: pd.DataFrame, day_of_year: np.ndarray) -> np.ndarray:
    """In W/m²: without a record of it, sunshine runs ahead of the usual air temperature."""
    air = climate["air_temperature"].to_numpy()
    return SUN_PER_DEGREE * (air[(day_of_year + SUN_LEAD) % len(air)] - air.mean())


def _saturation(air: np.ndarray) -> np.ndarray:
    """The vapour pressure of saturated air in hPa (Tetens 1930)."""
    return 6.108 * np.exp(17.27 * air / (air + 237.3))
