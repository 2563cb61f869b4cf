"""What a first guess gets wrong, by ridge regression on random Fourier features.

Candidates differ in what they look at and in their penalty. Held-out years decide their weights,
so a lake with little data gets little correction.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from thalweg.lake.casts import Casts
from thalweg.lake.climate import SEASON_MEMORY, YEAR, usual_on
from thalweg.physics.fading import faded

WAVES = 150  # for each view
MEMORIES = (3, SEASON_MEMORY)  # days over which the weather's anomalies are smoothed
AIR_MEMORY = 15  # the same for the air temperature itself
PENALTIES = np.geomspace(0.03, 300, 9)  # in profiles
SOFTNESS = 0.02  # a candidate whose held-out error is this much larger weighs 1/e
SEASON_REACH, DEPTH_REACH = 15, 0.15  # days, and a share of the depth, over which a cast tells
HALF_SUPPORT = 1.0  # casts

Fields = dict[str, np.ndarray]  # by group, (feature, day, depth)

# How strongly each view's waves vary with each group; its linear terms are the same groups.
VIEWS = [
    {"place": 1.0, "state": 0.5},
    {"place": 0.4, "state": 1.0},
    {"place": 0.7, "state": 0.5, "weather": 0.2},
]


class Correction(NamedTuple):
    """`frequencies` is (view, feature, wave) and `weights` (view, term)."""

    mean: np.ndarray
    deviation: np.ndarray
    frequencies: np.ndarray
    weights: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """From (point, feature)."""
        chunks = np.array_split(
            (features - self.mean) / self.deviation, len(features) // 20_000 + 1
        )
        views = list(zip(self.frequencies, self.weights, strict=True))
        return np.concatenate([np.sum([_terms(x, f) @ w for f, w in views], 0) for x in chunks])

    def of(self, profiles: np.ndarray, depths: np.ndarray, recent: pd.DataFrame) -> np.ndarray:
        """(day, depth)."""
        features = np.concatenate(list(fields(profiles, depths, recent).values()))
        return self(features.reshape(-1, profiles.size).T).reshape(profiles.shape)

    def season_spread(self, drivers: list[str]) -> float:
        """The standard deviation in °C of the air's slow anomaly, which is among the features."""
        spread = self.deviation[drivers.index("air_temperature") - len(drivers)]
        return float(np.nan_to_num(spread, posinf=0))


def remembered(drivers: list[str]) -> list[str]:
    return [*(f"{name}_anomaly_{days}" for days in MEMORIES for name in drivers), "air_temperature"]


def recent_weather(
    weather: pd.DataFrame, climate: pd.DataFrame, last: np.ndarray | None = None
) -> pd.DataFrame:
    """Exponential means of all that is `remembered`, going on from their `last` values; without
    any, from the first day's."""
    anomaly = weather[list(climate)] - usual_on(climate, weather.index)
    series = [(anomaly[name], days) for days in MEMORIES for name in climate]
    means = []
    for i, (values, days) in enumerate([*series, (weather["air_temperature"], AIR_MEMORY)]):
        kept, before = 1 - 2 / (2 * days + 1), values.iloc[0] if last is None else last[i]
        means.append(faded((1 - kept) * values.to_numpy(float)[None], kept, float(before))[0])
    return pd.DataFrame(np.transpose(means), weather.index, remembered(list(climate)))


def fields(modelled: np.ndarray, depths: np.ndarray, recent: pd.DataFrame) -> Fields:
    """The features on every day and depth, from the `modelled` temperature."""
    angle = 2 * np.pi * pd.DatetimeIndex(recent.index).day_of_year.to_numpy()[:, None] / YEAR
    top, bottom = modelled[:, :1], modelled[:, -1:]
    groups = {
        "place": [depths, np.sqrt(depths), np.cos(angle), np.sin(angle)],
        "state": [modelled, top - modelled, modelled - bottom, steepness(modelled, depths)],
        "weather": list(recent.drop(columns="air_temperature").to_numpy().T[..., None]),
    }
    return {
        name: np.stack([np.broadcast_to(f, modelled.shape) for f in group], dtype="float32")
        for name, group in groups.items()
    }


def steepness(profiles: np.ndarray, depths: np.ndarray) -> np.ndarray:
    return np.sqrt(np.abs(np.gradient(profiles, depths / depths[-1], axis=-1)))


def fit(
    features: Fields, errors: np.ndarray, weight: np.ndarray, folds: np.ndarray, seed: int
) -> tuple[Correction, list[Correction]]:
    """From `features` (feature, observation) by group. Also gives one without each fold."""
    x = np.concatenate(list(features.values())).T
    mean, deviation = x.mean(axis=0), np.where(x.std(axis=0) > 1e-6, x.std(axis=0), np.inf)
    x, rng = (x - mean) / deviation, np.random.default_rng(seed)
    sizes = [len(group) for group in features.values()]
    scales = np.array([np.repeat([view.get(g, 0) for g in features], sizes) for view in VIEWS])
    frequencies = scales[..., None] * rng.standard_normal((*scales.shape, WAVES))

    fits = [_ridge_path(_terms(x, f), errors, weight, folds) for f in frequencies]
    weights, held_out, without = map(np.array, zip(*fits, strict=True))  # (view, penalty, …)
    loss = np.square(held_out - errors) @ weight
    share = np.exp(-(loss / loss.min() - 1) / SOFTNESS)
    share /= share.sum()
    correction = Correction(mean, deviation, frequencies, np.einsum("vp,vpt->vt", share, weights))
    return correction, [
        correction._replace(weights=w) for w in np.einsum("vp,vfpt->fvt", share, without)
    ]


def _terms(x: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    phase = x.astype("float32") @ frequencies.astype("float32")
    linear = 0.5 * x.clip(-5, 5) * frequencies.std(axis=1)
    waves = np.concatenate([np.cos(phase), np.sin(phase)], axis=1) / WAVES**0.5
    return np.concatenate([linear, waves], axis=1, dtype="float32")


def _ridge_path(
    terms: np.ndarray, errors: np.ndarray, weight: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each penalty: the weights from all folds, each fold's prediction from the others, and
    the weights behind that."""
    rows = [folds == fold for fold in np.unique(folds)]
    weighted = terms * np.sqrt(weight, dtype="float32")[:, None]
    grams = [(block := weighted[held]).T @ block for held in rows]
    moments = [(weight * errors)[held] @ terms[held] for held in rows]
    gram, moment = np.sum(grams, axis=0, dtype=float), np.sum(moments, axis=0)

    def solve(gram: np.ndarray, moment: np.ndarray) -> np.ndarray:
        values, vectors = np.linalg.eigh(gram)
        return (moment @ vectors / (values + PENALTIES[:, None])) @ vectors.T

    held_out = np.empty((len(PENALTIES), len(errors)))
    without = np.array([solve(gram - g, moment - m) for g, m in zip(grams, moments, strict=True)])
    for held, weights in zip(rows, without, strict=True):
        held_out[:, held] = weights @ terms[held].T
    return solve(gram, moment), held_out, without


def support(day_of_year: np.ndarray, casts: Casts, depths: np.ndarray) -> np.ndarray:
    """(day of the year, depth): from 0 far from all casts to nearly 1 among many. It fades what
    was learnt from them. `day_of_year` is each observation's."""
    near = np.exp(-(((casts.depth[:, None] - depths) / (DEPTH_REACH * depths[-1])) ** 2) / 2)
    first = np.flatnonzero(np.diff(casts.day, prepend=-1))
    apart = (np.arange(1, 367)[:, None] - day_of_year[first] + YEAR / 2) % YEAR - YEAR / 2
    # Casts within a week of each other say the same.
    days = casts.day[first]
    alike = np.searchsorted(days, days + 4) - np.searchsorted(days, days - 3)
    count = np.exp(-((apart / SEASON_REACH) ** 2) / 2) / alike @ np.maximum.reduceat(near, first)
    return count**2 / (count**2 + HALF_SUPPORT**2)
