"""Snow and soil: how much of the precipitation runs off, and when. Rates are in mm/day."""

import numpy as np

from thalweg.physics.compiled import compiled

BANDS = (-1.0, 0.0, 1.0)  # three equal parts of the catchment, from cold to warm
SLEET = 2.0  # °C over which snowfall turns into rain


@compiled
def snow(
    rain: np.ndarray,
    temperature: np.ndarray,
    step: float,
    start: np.ndarray,
    snow_threshold: float,
    melt_threshold: float,
    melt_factor: float,
    temperature_spread: float,
    snow_gain: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Rain plus melt, and each band's degree-day snow pack (time, band) in mm after each step."""
    water, lying = np.zeros(len(rain)), np.empty((len(rain), len(BANDS)))
    packs = start.copy()
    for t in range(len(rain)):
        for band in range(len(BANDS)):
            air = temperature[t] + BANDS[band] * temperature_spread
            frozen = rain[t] * min(max(0.5 + (snow_threshold - air) * (1 / SLEET), 0.0), 1.0)
            supply = packs[band] + snow_gain * frozen * step
            melt = min(supply, melt_factor * max(air - melt_threshold, 0.0) * step)
            lying[t, band] = packs[band] = supply - melt
            water[t] += (rain[t] - frozen) * step + melt
    return water / (step * len(BANDS)), lying


@compiled
def soil(
    water: np.ndarray,
    demand: np.ndarray,
    step: float,
    start: float,
    capacity: float,
    runoff_exponent: float,
    stress_wetness: float,
    drainage_rate: float,
    drainage_exponent: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Runoff, drainage, and the wetness x (content over capacity) after each step."""
    runoff, drainage, wetness = np.zeros(len(water)), np.empty(len(water)), np.empty(len(water))
    fill = step / capacity  # wetness per mm/day
    x = start
    for t in range(len(water)):
        if water[t] > 0:
            halfway = min(x + 0.5 * fill * water[t], 1.0)
            kept = min(water[t] * (1 - halfway**runoff_exponent), (1 - x) / fill)
            runoff[t] = water[t] - kept
            x = min(x + fill * kept, 1.0)
        drainage[t] = min(drainage_rate * x**drainage_exponent, x / fill)
        evaporation = demand[t] * min(x / stress_wetness, 1.0)
        wetness[t] = x = max(x - fill * (drainage[t] + evaporation), 0.0)
    return runoff, drainage, wetness
