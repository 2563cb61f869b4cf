"""A day-by-day water column: surface heat, light, diffusion, wind stirring, convection and ice."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from thalweg.physics.compiled import compiled
from thalweg.physics.density import DENSEST, density_anomaly
from thalweg.physics.ice import GROWTH, Cover, advance_cover

SECONDS = 86400  # in a day
HEAT_CAPACITY = 4.18e6  # J/m³/K of water
HEAT = SECONDS / HEAT_CAPACITY  # K·m of warming by 1 W/m² in a day
SEDIMENT_RATE = 0.015  # 1/day, at which the sediment follows its water
GRAVITY = 9.81  # m/s²
ICE_PER_HEAT = GROWTH / HEAT  # m of ice for 1 K·m
UNDER_ICE = 0.1  # the share of the diffusivity and of the exchange that is left
DRAUGHT = 0.92  # the share of the ice that lies below the water line
PLAIN_LIGHT, PLAIN_HEAT = 0.05, 0.5  # the shares that pass the plain ice of format 1

_density = njit(inline="always")(density_anomaly)


class Basin(NamedTuple):
    """What stays the same from day to day."""

    edges: np.ndarray  # m, of the layers
    area: np.ndarray  # at the edges, as a share of the surface
    skin: float  # m that the surface flux warms
    damping: float  # m⁴/kg: how strongly a density gradient suppresses diffusion
    exchange: float  # 1/day: the rate at which all layers tend to their surroundings
    bed: float  # m/day: the rate of exchange with the sediment, over its area
    calm: float  # the share of the wind's work that stirs water below 4 °C, whose nights are still
    cover: Cover
    is_plain: bool  # as in format 1: ice without snow or insulation, and no light for the bed


class Forcing(NamedTuple):
    """By day. The heat flux into water at T °C is gain − loss·T − curvature·T²."""

    gain: np.ndarray  # W/m²
    loss: np.ndarray  # W/m²/°C
    curvature: np.ndarray  # W/m²/°C²
    light: np.ndarray  # W/m² that pass the surface
    extinction: np.ndarray  # 1/m
    work: np.ndarray  # J/m² by the wind
    diffusivity: np.ndarray  # m²/day in unstratified water
    mixer: np.ndarray  # m²/day more at the bed, falling to none at half the depth
    inflow: np.ndarray  # m/day over the surface
    inflow_temperature: np.ndarray  # °C
    surroundings: np.ndarray  # °C
    sun: np.ndarray  # W/m²
    warming: np.ndarray  # W/m² of it, and of the `gain`, that the surface of open water absorbs
    air: np.ndarray  # °C


class Column(NamedTuple):
    """The state at the end of a day."""

    water: np.ndarray  # °C by layer
    mixed: np.ndarray  # the share of each layer that the wind reached
    sediment: np.ndarray  # °C by layer
    ice: float  # m
    snow: float  # m


@compiled
def simulate(
    basin: Basin, forcing: Forcing, start: Column
) -> tuple[Column, np.ndarray, np.ndarray]:
    """The last day's state, the temperature (day, layer) in °C, and each day's ice."""
    edges, area = basin.edges, basin.area
    count = len(edges) - 1
    depth, thickness = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    volume = thickness * (area[1:] + area[:-1]) / 2
    in_skin = np.minimum(np.maximum((basin.skin - edges[:-1]) / thickness, 0.0), 1.0)
    skin_volume = (in_skin * volume).sum()
    onward = area[1:].copy()  # the area through which light and bed go on below each layer
    onward[-1] *= basin.is_plain
    touching = basin.bed * (area[:-1] - onward) / volume
    touching /= 1 + touching
    water, mixed, sediment = (
        start.water.copy(),
        np.maximum(start.mixed, in_skin),
        start.sediment.copy(),
    )
    ice, snow, scratch, sizes = start.ice, start.snow, np.empty(count), np.empty(count, np.int64)
    profiles, thicknesses = np.empty((len(forcing.gain), count)), np.empty(len(forcing.gain))

    for day in range(len(profiles)):
        gain, loss, curvature = forcing.gain[day], forcing.loss[day], forcing.curvature[day]
        light, work, diffusivity = forcing.light[day], forcing.work[day], forcing.diffusivity[day]
        top, exchange = water[0], basin.exchange
        flux = HEAT * (gain - top * (loss + curvature * top))
        if ice > 0:
            if basin.is_plain:
                ice, light = (
                    ice - ICE_PER_HEAT * PLAIN_HEAT * (flux + HEAT * light),
                    PLAIN_LIGHT * light,
                )
            else:
                dark = gain - forcing.warming[day]
                ice, snow, light = advance_cover(
                    basin.cover, ice, snow, forcing.sun[day], forcing.air[day], dark, loss
                )
                diffusivity, exchange = UNDER_ICE * diffusivity, UNDER_ICE * exchange
            ice -= ICE_PER_HEAT * top * volume[0]
            water[0], flux, work = 0.0, 0.0, 0.0
            if ice <= 0:
                ice, snow, flux = 0.0, 0.0, 0.0 if basin.is_plain else -ice / ICE_PER_HEAT
        # Water that the flux makes denser sinks at once, so the whole mixed layer shares it.
        share = mixed if flux * (DENSEST - top) > 0 else in_skin
        reached = 0.0
        for i in range(count):
            reached += share[i] * volume[i]
        warming = flux / (max(reached, skin_volume) + HEAT * (loss + 2 * curvature * top))
        above = HEAT * light
        for i in range(count):
            is_lit = above > 1e-9
            below = (
                HEAT * light * onward[i] * math.exp(-forcing.extinction[day] * edges[i + 1])
                if is_lit
                else 0.0
            )
            water[i] += share[i] * warming + (above - below) / volume[i]
            from_bed = touching[i] * (sediment[i] - water[i])
            water[i] += exchange * (forcing.surroundings[day] - water[i]) + from_bed
            sediment[i] += SEDIMENT_RATE * (water[i] - sediment[i])
            above = below
        if basin.is_plain:
            ice += _freeze(water, volume)
        if forcing.inflow[day] > 0:
            _flush(water, volume, forcing.inflow[day], forcing.inflow_temperature[day])
        _diffuse(
            water, depth, volume, area, diffusivity, basin.damping, forcing.mixer[day], scratch
        )
        _overturn(water, volume, scratch, sizes)
        _stir(water, depth, volume, work * (basin.calm if top < DENSEST else 1.0), mixed)
        if ice > 0 and not basin.is_plain:
            ice = max(ice - _melt_within(water, volume, edges, DRAUGHT * ice), 0.0)
        ice += _freeze(water, volume)
        for i in range(count):
            mixed[i] = max(mixed[i], in_skin[i])
            profiles[day, i] = water[i]
        thicknesses[day] = ice
    return Column(water, mixed, sediment, ice, snow), profiles, thicknesses


@compiled
def _freeze(water: np.ndarray, volume: np.ndarray) -> float:
    """The ice that water below 0 °C turns into."""
    frozen = 0.0
    for i in range(len(water)):
        if water[i] < 0:
            frozen, water[i] = frozen - ICE_PER_HEAT * water[i] * volume[i], 0.0
    return frozen


@compiled
def _melt_within(water: np.ndarray, volume: np.ndarray, edges: np.ndarray, draught: float) -> float:
    """Depths count from the water line, so the top layers are ice. Gives what their heat melts."""
    melted = 0.0
    for i in range(np.searchsorted(edges[:-1], draught)):
        cooling = water[i] * min((draught - edges[i]) / (edges[i + 1] - edges[i]), 1.0)
        melted, water[i] = melted + ICE_PER_HEAT * cooling * volume[i], water[i] - cooling
    return melted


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
