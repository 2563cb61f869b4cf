"""Snow, soil and groundwater, for the parameters `p` in every lane. Each advances the `state`
in place. Rates are in mm/day, and the `step` in days."""

from typing import Any

import numpy as np

from thalweg.physics.compiled import inlined, vectorised
from thalweg.physics.lanes import exp, log, power

BANDS = 3  # equal parts of the catchment, from cold to warm
SLEET = 2.0  # °C over which snowfall turns into rain
THIN_SNOW = 0.1  # the share of the full melt that the last patches give
STORM_FADING = 0.357  # per day, of the recent water
SCARCE = 0.3  # of the mean flow; a stream this low loses half of what it could
NEGLIGIBLE = 1e-100  # a store is emptied below this, since denormal numbers are slow


@vectorised
def snow(
    p: Any, state: Any, rain: np.ndarray, air: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rain plus melt (time, lane), and the first lane's packs in mm (time, band)."""
    lanes = len(p.melt_factor)
    water, lying = np.empty((len(rain), lanes)), np.empty((len(rain), BANDS))
    for t in range(len(rain)):
        fall, warmth = rain[t] * step, air[t]
        for i in range(lanes):
            spread = p.temperature_spread[i]
            state.snow_0[i], high = _band(p, i, state.snow_0[i], fall, warmth - spread, step)
            state.snow_1[i], middle = _band(p, i, state.snow_1[i], fall, warmth, step)
            state.snow_2[i], low = _band(p, i, state.snow_2[i], fall, warmth + spread, step)
            water[t, i] = (high + middle + low) / (BANDS * step)
        lying[t, 0], lying[t, 1], lying[t, 2] = state.snow_0[0], state.snow_1[0], state.snow_2[0]
    return water, lying


@inlined
def _band(p: Any, i: int, pack: float, fall: float, air: float, step: float) -> tuple[float, float]:
    """A degree-day pack after one step, and the mm that left it."""
    frozen = fall * min(max(0.5 + (p.snow_threshold[i] - air) / SLEET, 0.0), 1.0)
    pack += p.snow_gain[i] * frozen
    cover = THIN_SNOW + (1 - THIN_SNOW) * pack / (pack + p.patchy_snow[i] + NEGLIGIBLE)
    melt = min(pack, cover * p.melt_factor[i] * max(air - p.melt_threshold[i], 0.0) * step)
    return pack - melt, fall - frozen + melt


@vectorised
def soil(
    p: Any, state: Any, water: np.ndarray, demand: np.ndarray, season: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What the fast and the slow path are fed (time, lane). Also the first lane's runoff,
    drainage, wetness and recent water, as the columns of one array."""
    lanes, fading = len(p.capacity), np.exp(-STORM_FADING * step)
    fast, slow, first = (
        np.empty((len(water), lanes)),
        np.empty((len(water), lanes)),
        np.empty((len(water), 4)),
    )
    runoff, drainage = np.empty(lanes), np.empty(lanes)
    for t in range(len(water)):
        usual, cosine, sine = demand[t], season[0, t], season[1, t]
        for i in range(lanes):
            cycle = exp(p.evaporation_cosine[i] * cosine + p.evaporation_sine[i] * sine)
            wanted = p.evaporation_factor[i] * usual * cycle
            caught = min(water[t, i], p.interception[i] * wanted)
            net, x, room = water[t, i] - caught, state.soil[i], p.capacity[i] / step
            halfway = min(x + 0.5 * net / room, 1.0)
            kept = min(net * max(1 - power(halfway, p.runoff_exponent[i]), 0.0), (1 - x) * room)
            x = min(x + kept / room, 1.0)
            drained = min(p.drainage_rate[i] * power(x, p.drainage_exponent[i]), x * room)
            evaporated = max(wanted - caught, 0.0) * min(x / p.stress_wetness[i], 1.0)
            state.soil[i] = _emptied(x - (drained + evaporated) / room)
            state.storm[i] = recent = _emptied(fading * state.storm[i] + net * step)
            storm = recent / (recent + p.storm_depth[i])
            shift, shed = p.storm_shift[i] * (2 * storm - 1), net - kept
            direct = p.direct_gain[i] + p.storm_gain[i] * storm * storm * storm
            fast[t, i] = direct * net + p.fast_gain[i] * (1 + shift) * shed
            slow[t, i] = p.slow_gain[i] * (1 - shift) * shed + p.drainage_gain[i] * drained
            runoff[i], drainage[i] = shed, drained
        first[t, 0], first[t, 1], first[t, 2], first[t, 3] = (
            runoff[0],
            drainage[0],
            state.soil[0],
            state.storm[0],
        )
    return fast, slow, first


@vectorised
def channel(
    p: Any,
    state: Any,
    fast: np.ndarray,
    slow: np.ndarray,
    demand: np.ndarray,
    step: float,
    unit: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean flow of each step (time, lane), and the first lane's groundwater flow. `unit` is
    the mean flow, by which the recession's curvature is scaled."""
    lanes = len(p.recession_rate)
    flow, first, ground = np.empty((len(fast), lanes)), np.empty(len(fast)), np.empty(lanes)
    for t in range(len(fast)):
        usual = demand[t]
        for i in range(lanes):
            state.ground[i], ground[i] = _recede(
                state.ground[i], slow[t, i], p.slow_rate[i] * step, 0.0
            )
            base = ground[i] + p.base_flow[i]
            inflow = max(fast[t, i] + (1 - p.bypass[i]) * base, 0.0)
            state.flow[i], q = _recede(
                state.flow[i], inflow, p.recession_rate[i] * step, p.polynomial_curvature[i] / unit
            )
            q += p.bypass[i] * base
            flow[t, i] = max(q - p.stream_loss[i] * usual * unit * q / (q + SCARCE * unit), 0.0)
        first[t] = ground[0]
    return flow, first


@inlined
def _recede(q: float, u: float, a: float, n: float) -> tuple[float, float]:
    """dq/dt = a·(1 + n·q)·(u − q) over one step, exactly: q at its end, and q's mean. In
    1 + n·q it is the logistic equation."""
    goal = 1 + n * u
    left = exp(-a * goal)
    change = (u - q) * (1 - left) / (1 + n * (q + (u - q) * left))
    z = n * change
    ratio = log(max(1 + z, NEGLIGIBLE)) / z if abs(z) > 1e-6 else 1 - z / 2
    return _emptied(q + change * (1 + n * q)), max(u - change * ratio / a, 0.0)


@inlined
def _emptied(store: float) -> float:
    return store if store > NEGLIGIBLE else 0.0
