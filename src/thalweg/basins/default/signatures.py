"""Numbers that sum up a basin's weather and flow, from a record of any length and with gaps.

A basin's six seasons count from its own coldest time of year, so they hold in either hemisphere.
"""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins.variables import WEATHER, daily_range, given, temperature

SEASONS = ["midwinter", "spring", "early_summer", "midsummer", "autumn", "early_winter"]
MONTHS = ["jan_feb", "mar_apr", "may_jun", "jul_aug", "sep_oct", "nov_dec"]  # format 1's seasons
YEAR = 365.25  # days
SHARD = 200  # basins that are worked on at once
FLOW_QUANTILES = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
RECESSION_QUANTILES = [0.1, 0.5, 0.9]
WET_DAY = 1.0  # mm
BEYOND_RAIN_AND_AIR = "daily_range|radiation|log_vapor|clear_sky|demand|dryness"  # in their names

Named = dict[str, np.ndarray]


def signatures(basins: xr.Dataset, by_calendar: bool = False) -> xr.DataArray:
    """By `basin` and `signature`. NaN where a record cannot tell, or lacks a variable."""
    starts = range(0, basins.sizes["basin"], SHARD)
    shards = [_named(basins.isel(basin=slice(i, i + SHARD)), by_calendar) for i in starts]
    values = np.concatenate([np.stack(list(named.values()), axis=-1) for named in shards])
    names = pd.Index(shards[0])
    for season, months in zip(SEASONS, MONTHS, strict=True) if by_calendar else ():
        names = names.str.replace(season, months)
    coordinates = {"basin": basins["basin"].values, "signature": list(names)}
    return xr.DataArray(np.where(np.isfinite(values), values, np.nan), coordinates)


def _named(basins: xr.Dataset, by_calendar: bool) -> Named:
    series = {name: given(basins, name) for name in [*WEATHER, "flow"]}
    series |= {"air": temperature(basins), "daily_range": daily_range(basins)}
    series["tmax"] = series["tmax"] if by_calendar else series["air"]
    series = {name: values.astype(float) for name, values in series.items()}
    months = basins.indexes["time"].month.to_numpy()
    with warnings.catch_warnings(action="ignore"):
        season = (months[None] - 1) // 2 if by_calendar else _own_seasons(series["air"])
        season = np.broadcast_to(season, series["rain"].shape)
        return _climate(series, season) | _storms(series["rain"]) | _flow(series, season)


def _own_seasons(air: np.ndarray) -> np.ndarray:
    """(basin, time), from a yearly wave fitted to the air. The first lies about its trough."""
    angle = 2 * np.pi * np.arange(air.shape[1]) / YEAR
    waves = np.c_[np.ones(len(angle)), np.cos(angle), np.sin(angle)]
    normal = np.einsum("bt,tij->bij", np.isfinite(air), waves[..., None] * waves[:, None])
    _, cosine, sine = (np.linalg.pinv(normal) @ (np.nan_to_num(air) @ waves)[..., None])[..., 0].T
    since_trough = (angle - np.arctan2(-sine, -cosine)[:, None]) / (2 * np.pi)
    return np.round(len(SEASONS) * since_trough).astype(int) % len(SEASONS)


def _each(name: str, labels: Iterable[object], values: Iterable[np.ndarray]) -> Named:
    return {f"{name}_{label}": value for label, value in zip(labels, values, strict=True)}


def _mean(values: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
    return np.mean(values, axis=-1, where=np.isfinite(values) & where)


def _share(condition: np.ndarray, of: np.ndarray) -> np.ndarray:
    return _mean(condition.astype(float), np.isfinite(of))


def _by_season(values: np.ndarray, season: np.ndarray) -> np.ndarray:
    return np.stack([_mean(values, season == s) for s in range(len(SEASONS))])


def _anomaly(values: np.ndarray, season: np.ndarray) -> np.ndarray:
    return values - np.take_along_axis(_by_season(values, season).T, season, axis=1)


def _correlation(a: np.ndarray, b: np.ndarray, lag: int = 0) -> np.ndarray:
    """Of `a` with `b` that many days later."""
    a, b = a[:, : a.shape[1] - lag], b[:, lag:]
    a, b = a + 0 * b, b + 0 * a
    a, b = a - _mean(a)[:, None], b - _mean(b)[:, None]
    return _mean(a * b) / np.sqrt(_mean(a * a) * _mean(b * b))


def _climate(series: Named, season: np.ndarray) -> Named:
    rain, radiation, air, swing = (series[k] for k in ("rain", "radiation", "air", "daily_range"))
    log_vapor = np.log(series["vapor_pressure"])
    cycles = {"air": air, "daily_range": swing, "radiation": radiation, "log_vapor": log_vapor}
    named: Named = {}
    for name, values in cycles.items():
        seasons, anomaly = _by_season(values, season), _anomaly(values, season)
        level = np.nanmean(seasons, axis=0)
        named |= {
            f"{name}_mean": level,
            **_each(name, SEASONS, seasons - level),
            f"{name}_anomaly_sd": np.sqrt(_mean(anomaly**2)),
            f"{name}_autocorrelation": _correlation(anomaly, anomaly, 1),
            f"{name}_with_rain": _correlation(anomaly, np.sqrt(rain)),
        }
    wetness = _by_season(rain, season)
    total, demand = np.nanmean(wetness, axis=0), _mean(radiation * np.maximum(air + 10, 0))
    return named | {
        **_each("rain", SEASONS, wetness / total),
        # Clear days let through more light at height.
        **{
            f"clear_sky_{SEASONS[s]}": np.nanquantile(
                np.where(season == s, radiation, np.nan), 0.9, axis=-1
            )
            for s in (0, 3, 5)
        },
        "rain_mean": total,
        "log_rain_mean": np.log(total),
        "demand": demand,
        "dryness": demand / total,
        "log_dryness": np.log(demand / total),
        "log_warmth_per_rain": np.log(_mean(np.maximum(air + 5, 0.1)) / total),
        **{f"rain_share_below_{t}C": _mean(rain * (air < t)) / _mean(rain) for t in (0, 3)},
        "frost_share": _share(air < 0, air),
        "rain_with_air": _correlation(rain, air),
        "daily_range_with_radiation": _correlation(swing, radiation),
    }


def _storms(rain: np.ndarray) -> Named:
    mean = _mean(rain)
    named = {
        "rain_variation": np.sqrt(_mean(rain**2)) / mean,
        "rain_autocorrelation": _correlation(rain, rain, 1),
    }
    spells = {
        "dry": rain < WET_DAY,
        "nearly_dry": rain < 3 * WET_DAY,
        "storm": rain >= 5 * mean[:, None],
    }
    for name, days in spells.items():
        share, starts = _share(days, rain), _share(days[:, 1:] & ~days[:, :-1], rain[:, 1:])
        named |= {f"{name}_share": share, f"{name}_spell_days": share / starts}
    return named


def _flow(series: Named, season: np.ndarray) -> Named:
    flow, rain = series["flow"], series["rain"]
    mean = _mean(flow)
    q = flow / mean[:, None]
    log_q, root_q, root_rain = np.log(q + 0.01), np.sqrt(q), np.sqrt(rain)
    change, step = np.diff(log_q), np.diff(root_q, prepend=np.nan)
    receding = np.where((change < 0) & (rain[:, 1:] < WET_DAY), change, np.nan)
    recessions = -np.nanquantile(receding, RECESSION_QUANTILES, axis=-1)
    high = q[:, 1:] > np.nanmedian(q, axis=-1)[:, None]
    weekly_low = pd.DataFrame(q.T).rolling(11, center=True, min_periods=5).min().to_numpy().T
    return {
        "log_flow_mean": np.log(mean),
        "root_flow_mean": np.sqrt(mean),
        "runoff_ratio": mean / _mean(rain),
        "rain_less_flow": _mean(rain) - mean,
        **_each("log_flow", FLOW_QUANTILES, np.nanquantile(log_q, FLOW_QUANTILES, axis=-1)),
        **_each("root_flow", SEASONS, np.sqrt(_by_season(q, season))),
        **_each("flow_step", SEASONS, _by_season(np.abs(step), season)),
        **{f"flow_memory_{n}": _correlation(log_q, log_q, n) for n in (1, 3, 10, 30, 90)},
        **{f"rain_response_{n}": _correlation(root_rain, step, n) for n in (0, 1, 2, 3)},
        **{f"step_memory_{n}": _correlation(step, step, n) for n in (1, 2, 3)},
        **_each("log_recession", RECESSION_QUANTILES, np.log(recessions)),
        "log_recession_high": np.log(-_mean(receding, high)),
        "log_recession_low": np.log(-_mean(receding, ~high)),
        "log_flashiness": np.log(_mean(np.abs(np.diff(q)))),
        "log_flow_variation": np.log(_mean(q**2)),
        "base_flow_index": _mean(weekly_low),
        "rising_share": _share(change > 0, change),
        "no_flow_share": _share(flow == 0, flow),
        "high_flow_share": _share(q > 3, q),
        "melt_response": _correlation(_anomaly(series["tmax"], season), step, 1),
    }


def flow_signatures() -> list[str]:
    """The names of those that need a gauge."""
    nothing = np.full((1, round(YEAR)), np.nan)
    with warnings.catch_warnings(action="ignore"):
        return list(
            _flow(dict.fromkeys(["flow", "rain", "tmax"], nothing), np.zeros((1, 365), int))
        )
