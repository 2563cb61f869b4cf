"""Numbers that sum up a basin's weather and flow, from a record of any length and with gaps."""

import warnings

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins.variables import WEATHER

SEASONS = 6  # of two months each
FLOW_QUANTILES = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
WET_DAY = 1.0  # mm


def signatures(basins: xr.Dataset) -> np.ndarray:
    """(basin, signature). NaN where a record cannot tell."""
    series = {name: basins[name].values.astype(float) for name in [*WEATHER, "flow"]}
    days = pd.DatetimeIndex(basins["time"].values)
    season = (days.month.to_numpy() - 1) * SEASONS // 12
    with warnings.catch_warnings(action="ignore"):
        columns = [*_climate(series, season), *_storms(series["rain"]), *_flow(series, season)]
        values = np.stack(columns, axis=-1)
    return np.where(np.isfinite(values), values, np.nan)


def _mean(values: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
    return np.mean(values, axis=-1, where=np.isfinite(values) & where)


def _share(condition: np.ndarray, of: np.ndarray) -> np.ndarray:
    return _mean(condition.astype(float), np.isfinite(of))


def _by_season(values: np.ndarray, season: np.ndarray) -> np.ndarray:
    return np.stack([_mean(values[:, season == s]) for s in range(SEASONS)])


def _anomaly(values: np.ndarray, season: np.ndarray) -> np.ndarray:
    return values - _by_season(values, season).T[:, season]


def _correlation(a: np.ndarray, b: np.ndarray, lag: int = 0) -> np.ndarray:
    """Of `a` with `b` that many days later."""
    a, b = a[:, : a.shape[1] - lag], b[:, lag:]
    a, b = a + 0 * b, b + 0 * a
    a, b = a - _mean(a)[:, None], b - _mean(b)[:, None]
    return _mean(a * b) / np.sqrt(_mean(a * a) * _mean(b * b))


def _climate(series: dict[str, np.ndarray], season: np.ndarray) -> list[np.ndarray]:
    rain, radiation, tmax, tmin, vapor = (series[name] for name in WEATHER)
    air, swing = (tmax + tmin) / 2, tmax - tmin
    columns = []
    for values in (air, swing, radiation, np.log(vapor)):
        seasons, anomaly = _by_season(values, season), _anomaly(values, season)
        level = np.nanmean(seasons, axis=0)
        columns += [level, *(seasons - level), np.sqrt(_mean(anomaly**2))]
        columns += [_correlation(anomaly, anomaly, 1), _correlation(anomaly, np.sqrt(rain))]
    wetness = _by_season(rain, season)
    total, demand = np.nanmean(wetness, axis=0), _mean(radiation * np.maximum(air + 10, 0))
    # Clear days let through more light at height.
    clear = np.stack([np.nanquantile(radiation[:, season == s], 0.9, axis=-1) for s in (0, 3, 5)])
    return [
        *columns,
        *(wetness / total),
        *clear,
        *(total, np.log(total), demand, demand / total, np.log(demand / total)),
        *(_mean(rain * (air < limit)) / _mean(rain) for limit in (0, 3)),
        *(_share(air < 0, air), _correlation(rain, air), _correlation(swing, radiation)),
    ]


def _storms(rain: np.ndarray) -> list[np.ndarray]:
    mean = _mean(rain)[:, None]
    columns = [np.sqrt(_mean(rain**2)) / mean[:, 0], _correlation(rain, rain, 1)]
    for days in (rain < WET_DAY, rain < 3 * WET_DAY, rain >= 5 * mean):
        share = _share(days, rain)
        columns += [share, share / _share(days[:, 1:] & ~days[:, :-1], rain[:, 1:])]
    return columns


def _flow(series: dict[str, np.ndarray], season: np.ndarray) -> list[np.ndarray]:
    flow, rain = series["flow"], series["rain"]
    mean = _mean(flow)
    q = flow / mean[:, None]
    log_q, root_q, root_rain = np.log(q + 0.01), np.sqrt(q), np.sqrt(rain)
    change, step = np.diff(log_q), np.diff(root_q, prepend=np.nan)
    receding = np.where((change < 0) & (rain[:, 1:] < WET_DAY), change, np.nan)
    high = q[:, 1:] > np.nanmedian(q, axis=-1)[:, None]
    weekly_low = pd.DataFrame(q.T).rolling(11, center=True, min_periods=5).min().to_numpy().T
    return [
        *(np.log(mean), np.sqrt(mean), mean / _mean(rain), _mean(rain) - mean),
        *np.nanquantile(log_q, FLOW_QUANTILES, axis=-1),
        *np.sqrt(_by_season(q, season)),
        *_by_season(np.abs(step), season),
        *(_correlation(log_q, log_q, lag) for lag in (1, 3, 10, 30, 90)),
        *(_correlation(root_rain, step, lag) for lag in (0, 1, 2, 3)),
        *(_correlation(step, step, lag) for lag in (1, 2, 3)),
        *np.log(-np.nanquantile(receding, [0.1, 0.5, 0.9], axis=-1)),
        *(np.log(-_mean(receding, where)) for where in (high, ~high)),
        *(np.log(_mean(np.abs(np.diff(q)))), np.log(_mean(q**2)), _mean(weekly_low)),
        *(_share(change > 0, change), _share(flow == 0, flow), _share(q > 3, q)),
        _correlation(_anomaly(series["tmax"], season), step, 1),
    ]
