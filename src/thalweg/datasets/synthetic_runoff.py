"""Made-up gauges whose true equation is known.

The truth is integrated on a finer grid than the record's, by other means than the models use.
Each value of a record is a total (rain) or a mean (flow) over its step.
"""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import signal, stats

PERIOD = ("2022-01-01", "2024-01-01")
SPIN_UP = pd.Timedelta(days=90)
SUB_STEPS = 12


def two_kernels(gauges: int, noise: float, seed: int) -> xr.Dataset:
    """Hourly dq/dt = −0.015·q + 2.2·T₁(p) + 1.4·T₂(p) with lags near 8 h and 200 h, each flow
    times 1 + noise·ε. From the second gauge on, the lags and coefficients vary by up to 40%."""
    rngs = [np.random.default_rng([seed, gauge]) for gauge in range(gauges)]
    records = [_two_kernels(rng, noise, 0.4 if i else 0) for i, rng in enumerate(rngs)]
    return _gauges(records)


def sewer(gauges: int, noise: float, seed: int) -> xr.Dataset:
    """Flow in L/s every 15 minutes: a two-peaked daily pattern that shifts at weekends, fast
    inflow from paved ground, and slow infiltration."""
    return _gauges([_sewer(np.random.default_rng([seed, g]), noise) for g in range(gauges)])


def _two_kernels(rng: np.random.Generator, noise: float, variation: float) -> xr.Dataset:
    times = _times("1h")
    rain = _storms(rng, len(times), steps_an_hour=1)
    usual = np.array([0.015, 2.2, 1.4, 8, 200])
    recession, *others = usual * (1 + variation * rng.uniform(-1, 1, len(usual)))
    gains, lags = np.array(others[:2]) / recession, np.array(others[2:])
    shapes, delays = rng.uniform(2, 4, 2), rng.uniform(0, 3, 2)
    kernels = zip(lags, shapes, delays, strict=True)
    flow = gains @ [_respond(rain, *kernel, 1 / recession) for kernel in kernels]
    truth = {"true_lag": lags / 24, "true_shape": shapes, "true_delay": delays / 24}
    record = _record(times, rain, flow, noise, rng, "L s-1")
    return record.assign({k: ("kernel", v) for k, v in truth.items()}).assign(
        true_gain=gains.sum() / 24
    )


def _sewer(rng: np.random.Generator, noise: float) -> xr.Dataset:
    times = _times("15min")
    rain = _storms(rng, len(times), steps_an_hour=4)
    hour, weekend = times.hour + times.minute / 60, times.day_of_week >= 5

    def peak(centre: np.ndarray | float, hours: float) -> np.ndarray:
        return np.exp((np.cos((hour - centre) * np.pi / 12) - 1) / (hours * np.pi / 12) ** 2)

    morning = np.where(weekend, 17, 22) * peak(np.where(weekend, 10, 7.5), 1.6)
    dry = np.asarray(10 + morning + 15 * peak(np.where(weekend, 19, 20), 2.5))
    inflow = 70 * _respond(rain, lag=4, shape=3, delay=1, reservoir=2)
    infiltration = 160 * _respond(rain, lag=200, shape=1.5, delay=4, reservoir=40)
    return _record(times, rain, dry + inflow + infiltration, noise, rng, "L s-1", dry_flow=dry)


def _times(step: str) -> pd.DatetimeIndex:
    start = pd.Timestamp(PERIOD[0]) - SPIN_UP
    return pd.date_range(start, PERIOD[1], freq=step, inclusive="left", unit="ns")


def _storms(rng: np.random.Generator, steps: int, steps_an_hour: int) -> np.ndarray:
    """Rain in mm a step: a storm of six hours every hundred, on average."""
    rain = np.zeros(steps)
    for start in np.flatnonzero(rng.random(steps) < 0.01 / steps_an_hour):
        storm = rain[start : start + rng.geometric(1 / (6 * steps_an_hour))]
        storm += rng.exponential(1.8 / steps_an_hour) * rng.gamma(2, 0.5, len(storm))
    return rain.round(3)


def _respond(
    rain: np.ndarray, lag: float, shape: float, delay: float, reservoir: float
) -> np.ndarray:
    """Rain through a gamma kernel and a linear reservoir, with all times in steps."""
    time = np.arange(20 * lag * SUB_STEPS) / SUB_STEPS
    density = stats.gamma.pdf(time, shape, loc=delay, scale=(lag - delay) / shape)
    inflow = signal.fftconvolve(rain.repeat(SUB_STEPS), density / density.sum())
    trapezoidal = signal.bilinear([1], [reservoir, 1], fs=SUB_STEPS)
    flow = signal.lfilter(*trapezoidal, inflow[: len(rain) * SUB_STEPS])
    return np.maximum(flow.reshape(-1, SUB_STEPS).mean(axis=1), 0)


def _record(
    times: pd.DatetimeIndex,
    rain: np.ndarray,
    flow: np.ndarray,
    noise: float,
    rng: np.random.Generator,
    units: str,
    **parts: np.ndarray,
) -> xr.Dataset:
    observed = flow * np.maximum(1 + noise * rng.standard_normal(len(flow)), 0)
    flows = {"flow": observed, "true_flow": flow, **parts}
    variables = {name: ("time", values, {"units": units}) for name, values in flows.items()}
    record = xr.Dataset(variables | {"rain": ("time", rain, {"units": "mm"})}, {"time": times})
    return record.sel(time=slice(PERIOD[0], None))


def _gauges(records: list[xr.Dataset]) -> xr.Dataset:
    return xr.concat(records, "gauge").assign_coords(gauge=list(map(str, range(len(records)))))
