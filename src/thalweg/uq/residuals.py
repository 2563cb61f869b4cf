"""Errors of a simulated flow that grow with it and persist in time."""

from typing import Annotated, Any, Self

import numpy as np
import scipy
import xarray as xr
from numpy.typing import ArrayLike
from pydantic import Field, field_validator, model_validator
from scipy.special import ndtr, ndtri

from thalweg.core.settings import Settings
from thalweg.uq.intervals import LEVEL

NORMAL_SCORES = np.linspace(-3.5, 3.5, 29)
BOUND = float(ndtri((1 + LEVEL) / 2))  # the normal score of an interval's upper end
MAX_FITTED_ERRORS = 20_000

Quantiles = Annotated[
    list[float], Field(min_length=len(NORMAL_SCORES), max_length=len(NORMAL_SCORES))
]


class Errors(Settings):
    """observed = max(q + (floor + slope·q^power)·z, 0) for a simulated flow q.

    z has the distribution of the errors seen: a row of `quantiles` holds it at `NORMAL_SCORES` for
    each of the `flows`, between which it is interpolated. Its normal score is white noise plus, for
    a `persistent_share`, noise that keeps `memory` of itself a step.
    """

    floor: float = Field(gt=0)
    slope: float = Field(ge=0)
    power: float = Field(ge=0)
    flows: list[float] = Field([0.0], min_length=1)
    quantiles: list[Quantiles]
    persistent_share: float = Field(ge=0, le=1)
    memory: float = Field(ge=0, lt=1)

    @field_validator("quantiles", mode="before")
    @classmethod
    def _as_rows(cls, saved: Any) -> Any:
        """Format 1 has one distribution for all flows."""
        return [saved] if saved and not isinstance(saved[0], list) else saved

    @model_validator(mode="after")
    def _row_for_each_flow(self) -> Self:
        if len(self.flows) != len(self.quantiles):
            raise ValueError("there must be a row of quantiles for each flow")
        return self

    @classmethod
    def fit(cls, simulated: np.ndarray, observed: np.ndarray) -> Self:
        """One distribution for all flows, from series with a step between rows, and NaN where
        there is no observation."""
        seen = ~np.isnan(observed)
        q, error = np.maximum(simulated[seen], 0), (observed - simulated)[seen]
        floor, slope, power = _fit_scale(q, error, unit=float(observed[seen].mean()))
        z = error / (floor + slope * q**power)
        scores = np.zeros(len(observed))
        scores[seen] = ndtri((z.argsort().argsort() + 0.5) / len(z))
        share, memory = _fit_persistence(scores, seen)
        return cls(
            floor=floor,
            slope=slope,
            power=power,
            quantiles=[np.quantile(z, ndtr(NORMAL_SCORES)).tolist()],
            persistent_share=share,
            memory=memory,
        )

    def scale(self, flow: np.ndarray) -> np.ndarray:
        return self.floor + self.slope * np.maximum(flow, 0) ** self.power

    def classes(self, flow: np.ndarray, centres: ArrayLike) -> np.ndarray:
        """(class, time): how far a flow belongs to the class around each of the `centres`."""
        at, known = np.log(self.scale(flow)), np.log(self.scale(np.asarray(centres)))
        return np.array([np.interp(at, known, row) for row in np.eye(len(known))])

    def around(
        self, members: xr.DataArray, samples: int, seed: int, further: np.ndarray | float = 0
    ) -> xr.Dataset:
        """`flow`, `lower`, `upper` and any `samples`, from a model's flows by member and time.
        `further` is an error that neither the members nor the errors seen include."""
        flow, extra = members.values[0], np.hypot(start_error(members.values), further)
        lower, upper = self.interval(flow, extra)
        series = {"flow": ("time", flow), "lower": ("time", lower), "upper": ("time", upper)}
        result = xr.Dataset(series, {"time": members["time"]})
        if samples:
            rng = np.random.default_rng(seed)
            result["samples"] = ("sample", "time"), self.sample(flow, extra, samples, rng)
        return result

    def interval(self, flow: np.ndarray, extra: np.ndarray) -> np.ndarray:
        """The bounds of the central 95% of endlessly many samples. `extra` is a further error."""
        lower, upper = self.perturbed(flow, extra, np.outer([-BOUND, BOUND], np.ones(len(flow))))
        return np.array([np.minimum(lower, flow), upper])  # modpods's flow may be negative

    def sample(
        self, flow: np.ndarray, extra: np.ndarray, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """(sample, time): hydrographs that could be observed."""
        return self.perturbed(flow, extra, self.scores(count, len(flow), rng))

    def scores(
        self, count: int, steps: int, rng: np.random.Generator, age: float = np.inf
    ) -> np.ndarray:
        """Normal scores (sample, time) of what a reading `age` steps before them did not tell."""
        from thalweg.physics.fading import faded  # the compiler is slow to import

        untold = 1 - self.memory ** (2 * (age + 1 + np.arange(steps)))
        shocks = rng.standard_normal((count, steps))
        shocks *= np.sqrt(np.r_[untold[0], np.full(steps - 1, 1 - self.memory**2)])
        scores = self.persistent_share**0.5 * faded(shocks, self.memory, 0.0)
        scores += (1 - self.persistent_share) ** 0.5 * rng.standard_normal(scores.shape)
        return scores / np.sqrt(1 - self.persistent_share * (1 - untold))

    def perturbed(self, flow: np.ndarray, extra: np.ndarray, scores: np.ndarray) -> np.ndarray:
        z = np.zeros(scores.shape)
        for weight, row in zip(self.classes(flow, self.flows), self.quantiles, strict=True):
            near = weight > 0
            z[:, near] += weight[near] * np.interp(scores[:, near], NORMAL_SCORES, row)
        error = self.scale(flow) * z + extra * scores
        # However biased a model was, its flow stays between the tails.
        error[(np.abs(scores) >= BOUND) & (error * scores < 0)] = 0
        return np.maximum(flow + error, 0)


def start_error(members: np.ndarray) -> np.ndarray:
    """What is left of the members' different starts. One that blew up tells nothing."""
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.nan_to_num(np.square(members[1:] - members[0]), posinf=0)
    return np.sqrt(squares.sum(axis=0) / max(len(squares), 1))


def _fit_scale(q: np.ndarray, error: np.ndarray, unit: float) -> tuple[float, float, float]:
    """By the likelihood of Laplace errors, which a few large ones do not dominate."""
    every = len(q) // MAX_FITTED_ERRORS + 1
    q, size = np.maximum(q[::every] / unit, 1e-9), np.abs(error[::every] / unit)
    log_q = np.log(q)

    def cost(x: np.ndarray) -> tuple[float, np.ndarray]:
        floor, growing = np.exp(x[0]), np.exp(x[1] + x[2] * log_q)
        scale = floor + growing
        slope = (scale - size) / scale**2 / len(q)
        gradient = [floor * slope.sum(), growing @ slope, growing * log_q @ slope]
        return (np.log(scale) + size / scale).mean(), np.array(gradient)

    typical = np.log(size.mean() + 1e-9)
    bounds = [(typical - 6, typical + 1), (typical - 8, typical + 2), (0.3, 1.2)]
    x = scipy.optimize.minimize(cost, [typical - 2, typical, 0.8], jac=True, bounds=bounds).x
    return unit * np.exp(x[0]), unit ** (1 - x[2]) * np.exp(x[1]), x[2]


def _fit_persistence(scores: np.ndarray, seen: np.ndarray) -> tuple[float, float]:
    """Match the autocorrelation at one step, and at the first doubling where it has halved."""

    def correlation(lag: int) -> float:
        return scores[lag:] @ scores[:-lag] / max(np.count_nonzero(seen[lag:] & seen[:-lag]), 1)

    first, lag = float(np.clip(correlation(1), 1e-6, 1)), 2
    while correlation(lag) > first / 2 and 8 * lag < len(scores):
        lag *= 2
    memory = float(np.clip(correlation(lag) / first, 0.01, 0.99) ** (1 / (lag - 1)))
    return min(first / memory, 1), memory
