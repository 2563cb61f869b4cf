"""Kalman's filter for a state whose elements each fade at their own rate, one observation at a
time (Durbin and Koopman 2012, section 6.4). Several series share the same observation times."""

from typing import NamedTuple

import numpy as np

from thalweg.physics.compiled import compiled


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
    usual, size = process.covariance, len(process.memory)
    mean, covariance = np.zeros((values.shape[1], size)), usual.copy()
    news, variances = np.empty(values.shape), np.empty(len(values))
    gains = np.zeros((len(values), size))
    for n in range(len(values)):
        if observing.gap[n] > 0:
            kept = np.exp(-observing.gap[n] / process.memory)
            mean *= kept
            for i in range(size):
                for j in range(size):
                    covariance[i, j] += (1 - kept[i] * kept[j]) * (usual[i, j] - covariance[i, j])
        row, gain, variance = observing.design[n], gains[n], observing.variance[n]
        for i in range(size):
            if row[i] != 0:
                for j in range(size):
                    gain[j] += row[i] * covariance[i, j]
        for i in range(size):
            variance += row[i] * gain[i]
        for i in range(size):
            scaled = gain[i] / variance
            for j in range(size):
                covariance[i, j] -= scaled * gain[j]
        gain /= variance
        variances[n] = variance
        for series in range(values.shape[1]):
            new = values[n, series]
            for i in range(size):
                new -= row[i] * mean[series, i]
            for i in range(size):
                mean[series, i] += new * gain[i]
            news[n, series] = new
    return news, variances, gains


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
