"""What a gauge's last errors tell of the coming ones.

For each lead, counted from the last trusted reading, one regression moves the simulated flow and
another gives the size of the error that remains. Both are learnt from the training years at a few
leads, and interpolated between them. After the last of these they fade to the plain simulation.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy
from pydantic import Field, model_validator
from scipy.special import ndtr

from thalweg.core.durations import DAY
from thalweg.core.settings import Settings
from thalweg.uq import screening
from thalweg.uq.residuals import BOUND, NORMAL_SCORES, Errors, Quantiles

LONGEST = 16 * DAY
SHORT_MEANS = [1, 2, 4, 12]  # steps; two more are of a month and a season, or a day and four
TERMS = [*(f"mean_{i}" for i in range(6)), "excess", "grown", "receded", "day_before", "guide"]
TERMS += ["rise", "fall", "biased_rise", "last_step", "rise_then", "fall_then", "step_before_then"]
SIZES = ["constant", "usual", "change", "last_step", "error", "unrest", "lasting_unrest"]
MOST_GROWTH = 3  # of an error with the flow
MOST_PAIRS, FEWEST_PAIRS = 8000, 60
PRIOR_WORTH = 60  # independent pairs
OUTLIER = 3  # root mean squares, beyond which an error counts less in the fit
WIDENING, MOST_WIDENING = 1.05, 1.5  # for years that the fit did not see, and for few pairs
SPIKE, STUCK = 12, 4  # at least: a jump in usual errors, and readings that are the same

# A model's own forecast (issue, lead), from the readings up to those rows. NaN where it has none.
Guide = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Seen:
    """A record's `simulated` flow and its trusted readings, as each row knows them."""

    def __init__(self, simulated: np.ndarray, observed: np.ndarray, step: pd.Timedelta) -> None:
        self.simulated, self.observed, self.day = simulated, observed, DAY // step
        self.error = observed - simulated
        self.latest = np.maximum.accumulate(
            np.where(np.isnan(self.error), -1, range(len(observed)))
        )

    @staticmethod
    def windows(day: int) -> list[int]:
        return [*SHORT_MEANS, max(day, 30), 4 * max(day, 30)]

    @cached_property
    def means(self) -> np.ndarray:
        return np.array([_trailing(self.error, steps) for steps in self.windows(self.day)])

    @cached_property
    def unrest(self) -> np.ndarray:
        change = np.abs(np.diff(self.error, prepend=np.nan))
        return np.array([_trailing(change, steps) for steps in self.windows(self.day)[2::2]])


class Pairs(NamedTuple):
    """Of a reading's `row` and a `lead` from it: the simulated `flow` then and a step `before`,
    and any `guide`."""

    row: np.ndarray
    lead: np.ndarray
    flow: np.ndarray
    before: np.ndarray
    guide: np.ndarray

    def terms(self, seen: Seen, errors: Errors) -> np.ndarray:
        """(pair, term), in the order of `TERMS`."""
        means, then = seen.means[:, self.row], seen.simulated[self.row]
        growth, change = errors.scale(self.flow) / errors.scale(then), self.flow - then
        same_hour = self.row - (-self.lead) % seen.day
        day_before = np.where(same_hour < 0, np.nan, seen.error[same_hour.clip(0)])
        last, rise = means[0], change.clip(min=0)
        bias = (means[3] / errors.scale(then)).clip(-MOST_GROWTH, MOST_GROWTH)
        earlier, earliest = (seen.simulated[(self.row - back).clip(0)] for back in (1, 2))
        terms = [*means, last.clip(min=0), *(last * growth.clip(max=m) for m in (MOST_GROWTH, 1))]
        terms += [np.where(np.isnan(day_before), means[4], day_before), self.guide - self.flow]
        terms += [rise, change - rise, bias * rise, self.flow - self.before]
        terms += [(then - earlier).clip(min=0), (then - earlier).clip(max=0), earlier - earliest]
        return np.nan_to_num(np.stack(terms, axis=-1))

    def sizes(self, seen: Seen, errors: Errors, centre: np.ndarray) -> np.ndarray:
        """(pair, size), in the order of `SIZES`."""
        # However steep a recession was, its errors are no larger than what is left of the flow.
        changes = (self.flow - [seen.simulated[self.row], self.before]).clip(min=-centre)
        sizes = [0 * centre + errors.floor, errors.scale(centre), *changes]
        sizes += [seen.means[0, self.row], *seen.unrest[:, self.row]]
        return np.abs(np.nan_to_num(np.stack(sizes, axis=-1)))


class Outlook(NamedTuple):
    """By pair. The `centre` and the errors are those of the updating by `trust`, and else those
    of the simulated `flow`."""

    flow: np.ndarray
    centre: np.ndarray
    departures: np.ndarray  # at each of the `NORMAL_SCORES`
    trust: np.ndarray

    def at(self, scores: np.ndarray, errors: Errors, extra: np.ndarray) -> np.ndarray:
        """The flows that have these normal scores (draw, pair)."""
        place = np.interp(scores, NORMAL_SCORES, np.arange(len(NORMAL_SCORES)))
        below, pair = place.astype(int).clip(max=len(NORMAL_SCORES) - 2), np.arange(len(self.flow))
        low, high = self.departures[pair, below], self.departures[pair, below + 1]
        departure = self.trust * (low + (place - below) * (high - low))
        if (old := self.trust < 1).any():
            plain = errors.perturbed(self.flow[old], extra[old], scores[:, old]) - self.flow[old]
            departure[:, old] += (1 - self.trust[old]) * plain
        departure[(np.abs(scores) >= BOUND) & (departure * scores < 0)] = 0
        return np.maximum(self.centre + departure, 0)


class Updating(Settings):
    """For each of the `leads` in steps: the `weights` of `TERMS`, those of `SIZES`, and the
    quantiles of the error in multiples of its size. A reading is not trusted if its error jumps
    by `spike`, or if it is the same `stuck` times while the simulation moves."""

    leads: list[int] = Field(min_length=1)
    weights: list[list[float]]
    sizes: list[list[float]]
    quantiles: list[Quantiles]
    spike: float = SPIKE
    stuck: float = STUCK

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for rows, width in (
            (self.weights, TERMS),
            (self.sizes, SIZES),
            (self.quantiles, NORMAL_SCORES),
        ):
            if list(map(len, rows)) != [len(width)] * len(self.leads):
                raise ValueError("each lead needs a whole row of weights, sizes and quantiles")
        return self

    @classmethod
    def usual(cls, errors: Errors, step: pd.Timedelta) -> Self:
        """With nothing to learn from, the last error fades as the `errors` say."""
        most = LONGEST // step
        leads = np.unique(np.geomspace(1, most, 1 + most.bit_length()).round().astype(int))
        kept = errors.persistent_share * errors.memory**leads
        return cls(
            leads=leads.tolist(),
            weights=np.outer(kept, np.equal(TERMS, "receded")).tolist(),
            sizes=np.outer(np.sqrt(1 - kept**2), np.equal(SIZES, "usual")).tolist(),
            quantiles=[np.mean(errors.quantiles, axis=0).tolist()] * len(leads),
        )

    @classmethod
    def fit(
        cls,
        simulated: np.ndarray,
        observed: np.ndarray,
        errors: Errors,
        step: pd.Timedelta,
        guided: Callable[[Seen], Guide] | None = None,
        widening: float = 1,
    ) -> Self:
        jumps, count, _ = _suspicion(simulated, observed, errors)
        limits = {
            "spike": max(SPIKE, 1.5 * pd.Series(jumps).quantile(0.999)),
            "stuck": max(STUCK, pd.Series(count[observed > 0]).quantile(0.9)),
        }
        updating = cls.usual(errors, step).model_copy(update=limits)
        seen, leads = updating.seen(simulated, observed, errors, step), np.array(updating.leads)
        rows = np.flatnonzero(~np.isnan(seen.error))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_PAIRS])
        guides = guided(seen)(rows, leads) if guided else np.full((len(rows), len(leads)), np.nan)
        learnt = updating.model_dump()
        for i, lead in enumerate(leads):
            later = np.r_[seen.error, np.full(lead, np.nan)][rows + lead]
            if np.count_nonzero(kept := ~np.isnan(later)) < FEWEST_PAIRS or 8 * lead > len(
                observed
            ):
                continue
            row = rows[kept]
            flows = simulated[row + lead], simulated[row + lead - 1], guides[kept, i]
            pairs, prior = Pairs(row, 0 * row + lead, *flows), np.array(updating.weights[i])
            if np.isfinite(pairs.guide).any():
                prior = np.equal(TERMS, "guide").astype(float)
            # Pairs that overlap share their errors, for as long as those persist.
            overlap = min(lead, (1 + errors.memory) / (1 - errors.memory))
            independent = min(len(row), (row[-1] - row[0]) / overlap)
            terms, flow = pairs.terms(seen, errors), np.maximum(pairs.flow, observed[row])
            worth = PRIOR_WORTH * len(row) / independent
            weights = _weights(terms, later[kept], errors.scale(flow) ** -0.5, prior, worth)
            centre = np.maximum(pairs.flow + terms @ weights, 0)
            missed = _stretched(observed[row + lead] - centre, centre + errors.floor)
            sizes, z = _sizes(pairs.sizes(seen, errors, centre), missed)
            wider = WIDENING * widening * min(1 + len(TERMS) / independent, MOST_WIDENING)
            quantiles = wider * np.quantile(z, ndtr(NORMAL_SCORES))
            for name, found in {"weights": weights, "sizes": sizes, "quantiles": quantiles}.items():
                learnt[name][i] = [float(f"{value:.5g}") for value in found]
        return cls(**learnt)

    def remembered(self, step: pd.Timedelta) -> int:
        """The steps before an issue that can change it."""
        return 2 * self.leads[-1] + Seen.windows(DAY // step)[-1] + screening.NEIGHBOURS + 1

    def seen(
        self, simulated: np.ndarray, observed: np.ndarray, errors: Errors, step: pd.Timedelta
    ) -> Seen:
        jumps, count, moved = _suspicion(simulated, observed, errors)
        is_stuck = (count >= self.stuck) & (moved > 1)
        return Seen(simulated, np.where((jumps > self.spike) | is_stuck, np.nan, observed), step)

    def outlook(self, pairs: Pairs, seen: Seen, errors: Errors) -> Outlook:
        """A `row` of −1 has no reading."""
        place = np.interp(np.log(pairs.lead), np.log(self.leads), np.arange(len(self.leads)))
        shares = np.maximum(1 - np.abs(place[:, None] - np.arange(len(self.leads))), 0)
        trust = np.clip(2 - pairs.lead / self.leads[-1], 0, 1) * (pairs.row >= 0)
        shift = (pairs.terms(seen, errors) * (shares @ self.weights)).sum(axis=1)
        centre = np.maximum(pairs.flow + trust * shift, 0)
        size = (pairs.sizes(seen, errors, centre) * (shares @ self.sizes)).sum(axis=1)
        missed = size[:, None] * (shares @ self.quantiles)
        return Outlook(pairs.flow, centre, _shrunk(missed, centre[:, None] + errors.floor), trust)


def _stretched(error: np.ndarray, room: np.ndarray) -> np.ndarray:
    """A flow can only fall by its `room`, so errors below it count by their logarithm. Otherwise a
    flood's large errors would let the river run dry the day after."""
    return np.where(error < 0, room * np.log1p((error / room).clip(-0.999, 0)), error)


def _shrunk(stretched: np.ndarray, room: np.ndarray) -> np.ndarray:
    return np.where(stretched < 0, room * np.expm1(stretched.clip(max=0) / room), stretched)


def _suspicion(simulated: np.ndarray, observed: np.ndarray, errors: Errors) -> list[np.ndarray]:
    """Each reading's jump, its repeats, and the simulation's move during them. A storm in the
    simulation excuses a jump, and a dry bed is not stuck."""
    scale, change = errors.scale(simulated), np.abs(np.diff(simulated, prepend=simulated[:1]))
    excused = scale / 4 + pd.Series(change).rolling(3, 1).max().to_numpy()
    count, moved = screening.repeats(observed, simulated)
    is_dry = (observed == 0) & (simulated < 4 * scale)
    return [screening.jumps(observed - simulated) / excused, count * ~is_dry, moved / (2 * scale)]


def _weights(
    terms: np.ndarray, later: np.ndarray, say: np.ndarray, prior: np.ndarray, worth: float
) -> np.ndarray:
    """Ridge regression towards the `prior`. By their `say`, floods count more than low flows."""
    terms, weights = terms * say[:, None], prior
    left = later * say - terms @ prior
    for _ in range(2):
        missed = np.abs(left - terms @ (weights - prior)) + 1e-12
        damped = terms.T * np.minimum(OUTLIER * np.sqrt(np.mean(missed**2)) / missed, 1)
        normal = damped @ terms
        ridge = worth * np.mean(missed**2) + 1e-6 * np.diag(normal)
        weights = prior + np.linalg.solve(normal + np.diag(ridge), damped @ left)
    return weights


def _sizes(sizes: np.ndarray, missed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights that give the mean absolute error, and the errors in multiples of that."""
    size = sizes[:, :2].sum(axis=1)
    for _ in range(3):
        weights = scipy.optimize.nnls(sizes / size[:, None], np.abs(missed) / size)[0]
        weights[0] += 0.01 * np.abs(missed).mean() / sizes[:, 1].mean() + 1e-9
        size = sizes @ weights
    return weights, missed / size


def _trailing(values: np.ndarray, steps: int) -> np.ndarray:
    return pd.Series(values).rolling(steps, 1).mean().to_numpy()
