"""How far a flow meter and its rain gauge are believed: dropouts, saturation, wrong storms, and
a level that drifts and jumps."""

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.runoff.default.diurnal import Week
from thalweg.runoff.record import flow_to_fit, step_of

STUCK = pd.Timedelta(hours=12)
STUCK_STEPS = 12
SATURATED_STEPS = 4  # at the highest reading, for it to be the meter's limit
BLOCK_DAYS = 7  # in which the meter's level is constant
ODD_DAY = 3.0  # times the expected error, at which a day counts half
STORM_ERROR = 0.3  # that is expected, as a share of the wet-weather flow
FIRST_TRUST = 0.02
HALF_LIFE = 365  # days, of a level's say in the one that is carried forward
ODD_LEVEL = 4.0  # robust standard deviations, beyond which a level has no say
MAD_TO_SD = 1.4826


def readings(record: pd.DataFrame) -> np.ndarray:
    """The flow to fit, without the spells in which the meter is dead or stuck. A pipe that is
    dry most of the time keeps its zeros."""
    flow = flow_to_fit(record)
    spell = np.cumsum(np.diff(flow, prepend=np.nan) != 0)
    steps = np.bincount(spell)[spell]
    is_dead = (steps >= STUCK / step_of(record)) & ((flow == 0) | (steps >= STUCK_STEPS))
    return np.where(is_dead, np.nan, flow) if is_dead.sum() < np.isfinite(flow).sum() / 2 else flow


class Meter:
    """The readings at `rows` of a record, with what is believed about them so far: the `shape` of
    their weekly pattern, the `weights` of their days, and the `trust` in each week's level."""

    def __init__(self, record: pd.DataFrame) -> None:
        flow = readings(record)
        self.rows, self.week = np.flatnonzero(np.isfinite(flow)), Week(record)
        self.read = self.flow = flow[self.rows]
        at_top = self.read >= 0.999 * self.read.max()
        self.saturated = at_top & (at_top.sum() >= SATURATED_STEPS)

        days = np.arange(len(record)) // (DAY / step_of(record))
        self.dates, self.day = np.unique(days[self.rows].astype(int), return_inverse=True)
        _, self.starts, self.block = np.unique(
            days[self.rows] // BLOCK_DAYS, return_index=True, return_inverse=True
        )
        self.trust = np.full(len(self.starts), FIRST_TRUST)

        # Until there is a simulation to judge by, no one storm may decide the gains.
        rain = pd.Series(record["rain"].to_numpy()).groupby(days).sum()
        recent = rain.ewm(halflife=2).mean().to_numpy()
        large = np.quantile(recent[rain > 0], 0.8) if rain.any() else 1
        self.weights = 1 / (1 + (recent[self.dates][self.day] / large) ** 4)
        self._fit_shape(self.flow, self.weights**4)
        self.noise = self.read.std()

    def whitened(self, series: np.ndarray) -> np.ndarray:
        """Weighted for least squares, which is to ignore most of each week's level."""
        ignored = self._levels(series) * (1 - np.sqrt(self.trust))
        return (series - ignored[..., self.block]) * np.sqrt(self.weights)

    def mean(self, series: np.ndarray) -> np.ndarray:
        """Over the weeks, as far as their levels are trusted."""
        return np.average(self._levels(series), -1, self.trust * self._block_weights())

    def swing(self) -> float:
        """The standard deviation within a week, apart from the pattern."""
        return float((self.target() - self._levels(self.target())[self.block]).std()) or 1.0

    def target(self) -> np.ndarray:
        return self.flow - self.shape

    def judge(self, wet: np.ndarray) -> None:
        """Revises the beliefs, given a simulation of the wet-weather flow at `rows`."""
        levels = self._levels(self.target() - wet)
        dry = self.shape + levels[self.block]
        self.flow = np.where(self.saturated, np.maximum(self.read, dry + wet), self.read)
        errors, low = self.flow - dry - wet, np.median(wet)

        # A storm excuses a large error only if the meter and the gauge both saw it.
        seen = np.minimum(self._size(wet - low), self._size(self.flow - dry - low))
        sizes = self._size(errors)
        noise = max(np.median(sizes), 1e-6 * self.read.std(), 1e-12)
        self.noise = noise
        odd = sizes / (ODD_DAY * (noise + STORM_ERROR * seen))
        self.weights = 1 / (1 + odd[self.day] ** 2) ** 2
        self.trust = _trust(
            levels, np.median(self._daily(errors) ** 2) * MAD_TO_SD**2 + 1e-6 * noise**2
        )
        self._fit_shape(
            self.flow - wet, self.weights / (1 + (seen[self.day] / noise) ** 2 * STORM_ERROR**2)
        )

    def pattern(self, wet: np.ndarray) -> np.ndarray:
        """The dry-weather flow in each slot of the week, at the level that is carried forward."""
        levels = self._levels(self.target() - wet)
        age = self.dates[-1] - self.dates[self.day[self.starts]]
        recency = 0.5 ** (age / HALF_LIFE)
        say = self._block_weights() * recency
        level, nearness = _usual_level(levels, say)
        dry = self.flow - wet - levels[self.block] + max(level, 0)
        like_now = (recency * (nearness + 0.01))[self.block]
        return self.week.pattern(dry, self.rows, self.dry_weights * like_now)

    def _fit_shape(self, dry: np.ndarray, weights: np.ndarray) -> None:
        self.dry_weights, self.shape = weights, np.zeros(len(dry))
        for _ in range(2):  # since gaps tie a week's level to the shape
            within = dry - self._levels(dry - self.shape)[self.block]
            means = self.week.means(within, self.rows, weights)
            self.shape = (means - means.min())[self.week.slot[self.rows]]

    def _levels(self, series: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(series * self.weights, self.starts, axis=-1)
        return totals / self._block_weights()

    def _block_weights(self) -> np.ndarray:
        return np.add.reduceat(self.weights, self.starts)

    def _daily(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.day, values) / np.bincount(self.day)

    def _size(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self._daily(values**2))


def _trust(levels: np.ndarray, daily_variance: float) -> np.ndarray:
    """The weight of each week's level, from 0 to 1. It is low where levels differ by more than
    their days explain, where they persist, and in a week that is far from the others."""
    away = levels - np.median(levels)
    variance = (MAD_TO_SD * np.median(np.abs(away))) ** 2
    memory = np.clip(away[1:] @ away[:-1] / (away @ away + 1e-300), 0, 0.95)
    wander = np.maximum(variance, away**2 / 4) * (1 + memory) / (1 - memory)
    return daily_variance / (daily_variance + wander)


def _usual_level(levels: np.ndarray, say: np.ndarray) -> tuple[float, np.ndarray]:
    """Tukey's biweight mean, which leaves out the spells at quite another level, and its
    weights."""
    level = np.quantile(levels, 0.5, weights=say, method="inverted_cdf")
    spread = MAD_TO_SD * np.quantile(
        np.abs(levels - level), 0.5, weights=say, method="inverted_cdf"
    )
    near = np.ones(len(levels))
    for _ in range(10 if spread else 0):
        near = np.maximum(1 - ((levels - level) / (ODD_LEVEL * spread)) ** 2, 0) ** 2
        level = np.average(levels, weights=say * near)
    return float(level), near
