"""Whether a paper's claim holds, from a paired t-interval over runs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

HOLDS, FAILS, UNCLEAR = "holds", "does not hold", "no measurable difference"
TOO_FEW = "too few runs"
FEWEST_RUNS = 5
LEVEL = 0.95


@dataclass(frozen=True)
class Difference:
    """A mean difference and its 95% interval. Format it as a number: `f"{difference:+.1%}"`."""

    mean: float
    lower: float
    upper: float
    runs: int

    def above(self, threshold: float = 0) -> str:
        """The verdict on the claim that the difference lies above `threshold`."""
        return self._verdict(self.lower > threshold, self.upper < threshold)

    def below(self, threshold: float = 0) -> str:
        return self._verdict(self.upper < threshold, self.lower > threshold)

    def _verdict(self, holds: bool, fails: bool) -> str:
        if self.runs < FEWEST_RUNS:
            return TOO_FEW
        return HOLDS if holds else FAILS if fails else UNCLEAR

    def __format__(self, form: str) -> str:
        interval = f" ({self.lower:{form}} to {self.upper:{form}})" if self.runs > 1 else ""
        return f"{self.mean:{form}}{interval}"


def paired(differences: ArrayLike) -> Difference:
    """From one difference per run, between two models that shared the run's data and seed."""
    values = np.asarray(differences, dtype=float)
    if not np.isfinite(values).all():
        raise ValueError(f"a run has no finite score to compare: {values}")
    mean, runs = float(values.mean()), len(values)
    half = stats.t.ppf((1 + LEVEL) / 2, runs - 1) * stats.sem(values) if runs > 1 else np.inf
    return Difference(mean, float(mean - half), float(mean + half), runs)


def all_of(verdicts: Iterable[str]) -> str:
    """The verdict on a claim of several parts, each of which must hold."""
    return min(verdicts, key=[TOO_FEW, FAILS, UNCLEAR, HOLDS].index)
