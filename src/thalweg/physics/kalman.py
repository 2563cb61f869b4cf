"""Kalman's filter for a state whose elements each fade at their own rate, one observation at a
time (Durbin and Koopman 2012, section 6.4). Several series share the same observation times."""

from typing import NamedTuple

import numpy as np

from thalweg.physics.compiled import compiled

WARY = 4.0  # standard deviations


class Process(NamedTuple):
    """Elements that have a covariance share their `memory`."""

    covariance: np.ndarray
    memory: np.ndarray


class Observing(NamedTuple):
    """Each observation is `design` times the state, with an error of that `variance`. It comes
    `gap` after the one before."""

    gap: np.ndarray
    design: np.ndarray
    variance: np.ndarray


@compiled
def innovations(
    process: Process, observing: Observing, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For `values` (observation, series): what the earlier ones did not foretell, its variance,
    and the gain by which it moved the state."""
    size = len(process.memory)
    mean, covariance = np.zeros((values.shape[1], size)), process.covariance.copy()
    news, variances = np.empty(values.shape), np.empty(len(values))
    gains = np.zeros((len(values), size))
    for n in range(len(values)):
        if observing.gap[n] > 0:
            age(process, mean, covariance, observing.gap[n])
        row = observing.design[n]
        variances[n] = observing.variance[n] + _foretold(
            row, values[n], mean, covariance, news[n], gains[n]
        )
        _absorb(news[n], variances[n], gains[n], mean, covariance)
    return news, variances, gains


@compiled
def age(process: Process, mean: np.ndarray, covariance: np.ndarray, gap: float) -> None:
    """In place. The `mean` is by series and element."""
    kept, usual = np.exp(-gap / process.memory), process.covariance
    mean *= kept
    for i in range(len(kept)):
        for j in range(len(kept)):
            covariance[i, j] += (1 - kept[i] * kept[j]) * (usual[i, j] - covariance[i, j])


@compiled
def absorb_warily(
    observing: Observing, values: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> None:
    """One time's `values` of one series, in place. One that is far from what was foretold may be
    a fault, so the further, the less it counts."""
    news = np.empty(1)
    for n in range(len(values)):
        gain = np.zeros(len(covariance))
        row, value = observing.design[n], values[n : n + 1]
        variance = observing.variance[n] + _foretold(row, value, mean, covariance, news, gain)
        square = news[0] ** 2 / variance
        _absorb(news, variance * max(square / WARY**2, 1.0), gain, mean, covariance)


@compiled
def _foretold(
    row: np.ndarray,
    values: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    news: np.ndarray,
    gain: np.ndarray,
) -> float:
    """The variance of what the state foretells. Fills in the `news`, and adds the covariance
    with the state to `gain`."""
    variance, news[:] = 0.0, values
    for i in range(len(row)):
        if row[i] != 0:
            for j in range(len(row)):
                gain[j] += row[i] * covariance[i, j]
            for series in range(len(news)):
                news[series] -= row[i] * mean[series, i]
    for i in range(len(row)):
        variance += row[i] * gain[i]
    return variance


@compiled
def _absorb(
    news: np.ndarray, variance: float, gain: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> None:
    for i in range(len(gain)):
        scaled = gain[i] / variance
        for j in range(len(gain)):
            covariance[i, j] -= scaled * gain[j]
    gain /= variance
    for series in range(len(news)):
        for i in range(len(gain)):
            mean[series, i] += news[series] * gain[i]


@compiled
def smoothed(
    process: Process, observing: Observing, values: np.ndarray, rows: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """(time, series, element): the state's mean at `times`, given all the `values`. They were
    observed at these `rows` of the times."""
    news, variances, gains = innovations(process, observing, values)
    size = len(process.memory)
    later = np.zeros((len(times), values.shape[1], size))  # what each time and those after it tell
    told, n = np.zeros(later.shape[1:]), len(values) - 1
    for t in range(len(times) - 1, -1, -1):
        while n >= 0 and rows[n] == t:
            told += np.outer(news[n] / variances[n] - told @ gains[n], observing.design[n])
            n -= 1
        later[t] = told
        told *= np.exp((times[max(t - 1, 0)] - times[t]) / process.memory)
    state = np.zeros(later.shape[1:])
    for t in range(len(times)):
        kept = np.exp((times[t - 1] - times[t]) / process.memory) if t else np.zeros(size)
        state = kept * state + ((1 - kept**2) * later[t]) @ process.covariance
        later[t] = state
    return later
