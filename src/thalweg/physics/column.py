"""A day-by-day water column: surface heat, light, diffusion, wind stirring, convection and ice."""

import math

import numpy as np
from numba import njit

from thalweg.physics.compiled import compiled
from thalweg.physics.density import density_anomaly

HEAT = 86400 / 4.18e6  # K·m of warming by 1 W/m² in a day
GRAVITY = 9.81
DENSEST = 3.9863  # °C
ICE_LIGHT, ICE_HEAT = 0.05, 0.5  # the shares that pass the ice

_density = njit(inline="always")(density_anomaly)


@compiled
def simulate(
    edges: np.ndarray,
    area: np.ndarray,
    daily: np.ndarray,
    start: float,
    skin: float,
    damping: float,
    exchange: float,
) -> np.ndarray:
    """(day, layer) in °C, for layers between `edges` (m) with the relative `area` there.

    The columns of `daily` are: the heat flux into water at 0 °C, its fall per °C and per °C²
    (W/m²); light (W/m²) and its extinction (1/m); the wind's work (J/m²); the diffusivity of
    unstratified water, and a mixer's in the lower half (m²/day); the inflow (m/day over the
    surface) and its temperature; and the temperature that all layers tend to at the rate
    `exchange` (1/day). `skin` (m) is the depth that the surface flux warms, and `damping`
    (m⁴/kg) is how strongly a density gradient suppresses diffusion.
    """
    count = len(edges) - 1
    depth, thickness = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    volume = thickness * (area[1:] + area[:-1]) / 2
    in_skin = np.minimum(np.maximum((skin - edges[:-1]) / thickness, 0.0), 1.0)
    skin_volume = (in_skin * volume).sum()
    water, ice = np.full(count, start), 0.0
    mixed = in_skin.copy()  # the share of each layer that yesterday's wind reached
    scratch, sizes = np.empty(count), np.empty(count, np.int64)
    profiles = np.empty((len(daily), count))

    for day in range(len(daily)):
        gain, loss, curvature, light, extinction, work = daily[day, :6]
        diffusivity, mixer, inflow, inflow_temperature, surroundings = daily[day, 6:]
        top = water[0]
        flux = HEAT * (gain - top * (loss + curvature * top))
        if ice > 0:
            ice -= ICE_HEAT * (flux + HEAT * light) + top * volume[0]
            water[0] = 0.0
            flux, light, work = 0.0, ICE_LIGHT * light, 0.0
        # Water that the flux makes denser sinks at once, so the whole mixed layer shares it.
        share = mixed if flux * (DENSEST - top) > 0 else in_skin
        reached = max((share * volume).sum(), skin_volume)
        warming = flux / (reached + HEAT * (loss + 2 * curvature * top))
        above = HEAT * light
        for i in range(count):
            below = HEAT * light * area[i + 1] * math.exp(-extinction * edges[i + 1])
            water[i] += share[i] * warming + (above - below) / volume[i]
            water[i] += exchange * (surroundings - water[i])
            above = below
            if water[i] < 0:
                ice, water[i] = max(ice, 0.0) - water[i] * volume[i], 0.0
        if inflow > 0:
            _flush(water, volume, inflow, inflow_temperature)
        _diffuse(water, depth, volume, area, diffusivity, damping, mixer, scratch)
        _overturn(water, volume, scratch, sizes)
        _stir(water, depth, volume, work, mixed)
        for i in range(count):
            mixed[i] = max(mixed[i], in_skin[i])
            profiles[day, i] = water[i]
    return profiles


@compiled
def stabilise(profiles: np.ndarray) -> np.ndarray:
    """(profile, depth), with each mixed wherever density would fall with depth, and not frozen."""
    stable = np.maximum(profiles, 0.0)
    count = profiles.shape[1]
    volume, scratch, sizes = np.ones(count), np.empty(count), np.empty(count, np.int64)
    for profile in stable:
        _overturn(profile, volume, scratch, sizes)
    return stable


@compiled
def _overturn(water: np.ndarray, volume: np.ndarray, held: np.ndarray, first: np.ndarray) -> None:
    """Merge each parcel with denser water above it. Parcel p starts at layer `first[p]`, where
    its temperature is kept, and holds the volume `held[p]`."""
    p = -1
    for i in range(len(water)):
        p += 1
        first[p], held[p] = i, volume[i]
        while p > 0 and _density(water[first[p - 1]]) > _density(water[first[p]]):
            held[p - 1] += held[p]
            water[first[p - 1]] += (water[first[p]] - water[first[p - 1]]) * held[p] / held[p - 1]
            p -= 1
    for i in range(len(water) - 1, -1, -1):
        water[i] = water[first[p]]
        p -= i == first[p]


@compiled
def _flush(water: np.ndarray, volume: np.ndarray, inflow: float, temperature: float) -> None:
    """The inflow sinks to its own density, and lifts the water above it out of the lake."""
    density = _density(temperature)
    for i in range(len(water) - 1, -1, -1):
        if i == 0 or _density(water[i]) < density:
            for above in range(i, -1, -1):
                water[above] += (temperature - water[above]) * inflow / (inflow + volume[above])
                temperature = water[above]
            return


@compiled
def _stir(
    water: np.ndarray, depth: np.ndarray, volume: np.ndarray, work: float, mixed: np.ndarray
) -> None:
    """Deepen the surface layer while the wind's work pays for lifting denser water (Kraus and
    Turner 1967). The last layer that it reaches is mixed in part."""
    temperature, held, centre = water[0], volume[0], depth[0]
    mixed[:] = 0.0
    mixed[0], reached = 1.0, 1
    for i in range(1, len(water)):
        joined = volume[i] / (held + volume[i])
        lift = max(_density(water[i]) - _density(temperature), 0.0) * (depth[i] - centre)
        cost = GRAVITY * held * joined * lift
        mixed[i] = 1.0 if work >= cost else work / cost
        blend = temperature + joined * (water[i] - temperature)
        water[i] += mixed[i] * (blend - water[i])
        temperature += mixed[i] * (blend - temperature)
        if work < cost:
            break
        work, reached = work - cost, i + 1
        held, centre = held + volume[i], centre + joined * (depth[i] - centre)
    water[:reached] = temperature


@compiled
def _diffuse(
    water: np.ndarray,
    depth: np.ndarray,
    volume: np.ndarray,
    area: np.ndarray,
    diffusivity: float,
    damping: float,
    mixer: float,
    carried: np.ndarray,
) -> None:
    """One implicit day, by the Thomas algorithm."""
    above, density = 0.0, _density(water[0])
    for i in range(len(water)):
        below = 0.0
        if i + 1 < len(water):
            gap, deeper = depth[i + 1] - depth[i], _density(water[i + 1])
            stability = 1 + damping * max(deeper - density, 0.0) / gap
            stirred = mixer * max(2 * depth[i] / depth[-1] - 1, 0.0)
            below = (diffusivity + stirred) * area[i + 1] / (gap * math.sqrt(stability))
            density = deeper
        pivot = volume[i] + below + (above * (1 - carried[i - 1]) if i else 0.0)
        water[i] = (volume[i] * water[i] + (above * water[i - 1] if i else 0.0)) / pivot
        carried[i], above = below / pivot, below
    for i in range(len(water) - 2, -1, -1):
        water[i] += carried[i] * water[i + 1]
