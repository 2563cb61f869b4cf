"""What other lakes say about a lake that is being fitted.

prior.json has each public lake's fitted parameters, and its error in seasons that a fit did not
see; `python -m benchmarks.learn_lake_prior` makes it from their training years.
"""

import json
from pathlib import Path
from typing import NamedTuple

import pandas as pd

LEARNT = Path(__file__).with_name("prior.json")
TEXTBOOK_LAKES = 2  # the textbook values count as so many lakes
UNSEEN_ERROR = 1.5  # °C, where no lake is known


class Prior(NamedTuple):
    """Each parameter's `mean` and `spread`, in textbook spreads from its textbook value.
    `unseen_error` is the RMSE in °C where a lake's own casts tell nothing."""

    mean: pd.Series
    spread: pd.Series
    unseen_error: float


def learnt(names: list[str], without: str | None = None) -> Prior:
    """A lake whose score is published is left `without` itself."""
    lakes = {
        name: lake for name, lake in json.loads(LEARNT.read_bytes()).items() if name != without
    }
    fitted = pd.DataFrame(
        [lake["parameters"] for lake in lakes.values()], columns=names, dtype=float
    )
    count = fitted.count() + TEXTBOOK_LAKES
    mean = fitted.sum() / count
    variance = (((fitted - mean) ** 2).sum() + TEXTBOOK_LAKES) / count
    errors = pd.Series(
        [lake["unseen_error"] for lake in lakes.values()] or [UNSEEN_ERROR], dtype=float
    )
    return Prior(mean, variance**0.5, float((errors**2).mean() ** 0.5))
