"""Lake ice with snow on it, a day at a time. Thicknesses are in m."""

import math
from typing import NamedTuple

from thalweg.physics.compiled import compiled

GROWTH = 86400 / (3.34e5 * 917)  # m of ice that 1 W/m² freezes or melts in a day
ICE_CONDUCTIVITY, SNOW_CONDUCTIVITY = 2.2, 0.3  # W/m/K
SKIN = 0.005  # m²K/W, so that the thinnest ice does not grow without limit
ICE_EXTINCTION, SNOW_EXTINCTION = 1.5, 15.0  # 1/m
VISIBLE = 0.5  # the share of sunshine that can pass at all
SNOW_DENSITY = 0.33  # as a share of the ice's
DRY_SNOW, WET_SNOW = 0.8, 0.65  # albedos
HALF_COVER = 0.02  # m of snow that hide half of the ice
FREEBOARD = 0.3  # m of snow that 1 m of ice carries above the water
FLOODING, SLUSH = 0.05, 0.4  # the share of the excess that floods a day, and the ice that it gives


class Cover(NamedTuple):
    snowfall: float  # m a day, in frost
    albedo: float  # of bare ice


@compiled
def advance_cover(
    cover: Cover, ice: float, snow: float, sun: float, air: float, gain: float, loss: float
) -> tuple[float, float, float]:
    """The ice, which is negative by what more could have melted, the snow, and the light in W/m²
    below them. A surface at T °C takes up gain − loss·T besides the sunshine."""
    snow += cover.snowfall if air < 0 else 0.0
    flooded = FLOODING * max(snow - FREEBOARD * ice, 0.0)
    ice, snow = ice + SLUSH * flooded, snow - flooded
    hidden = snow / (snow + HALF_COVER)
    absorbed = sun * (
        1 - cover.albedo - hidden * ((DRY_SNOW if air < 0 else WET_SNOW) - cover.albedo)
    )
    light = VISIBLE * absorbed * math.exp(-SNOW_EXTINCTION * snow - ICE_EXTINCTION * ice)
    flux = gain + absorbed - light
    if flux < 0:  # the surface cools until the ice conducts what it loses
        conductance = 1 / (ice / ICE_CONDUCTIVITY + snow / SNOW_CONDUCTIVITY + SKIN)
        return ice - GROWTH * flux * conductance / (loss + conductance), snow, light
    thawed = min(GROWTH * flux, SNOW_DENSITY * snow)
    return ice - (GROWTH * flux - thawed), max(snow - thawed / SNOW_DENSITY, 0.0), light
