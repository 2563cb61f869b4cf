"""The steps that fit. They see nothing from `test_from` on."""

from datetime import date
from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.stored import Weights
from thalweg.lake import fitted
from thalweg.lake.casts import Casts, split
from thalweg.lake.settings import Embedding, Fit, Training

SUMMER = [6, 7, 8, 9]


def periods(lake: xr.Dataset, test_from: date) -> tuple[xr.Dataset, Casts]:
    """The lake before `test_from`, and the casts to test on."""
    training, test = split(lake, int((lake["time"] < np.datetime64(test_from)).sum()))
    before, after = len(np.unique(training["observed_time"])), len(np.unique(test.day))
    if before < 2 or after < 1:
        raise InputError(
            f"test_from {test_from} leaves {before} observed dates to train on and {after} to "
            "test on; at least 2 and 1 are needed"
        )
    return training, test


def prepare(lake: xr.Dataset, test_from: date, embedding: Embedding, runs: int) -> Weights:
    """Each run's features, which all networks and fractions on this lake share."""
    from thalweg.lake.paper.model import prepare  # the default needs no torch

    return prepare(periods(lake, test_from)[0], embedding, runs)


def train(
    lake: xr.Dataset,
    test_from: date,
    model: str,
    fraction: int,
    settings: Training,
    out: Path,
    physics_weight: float = 1.0,
    features: Weights | None = None,
    checkpoint: Path | None = None,
    leave_out: str | None = None,
    summer_only: bool = False,
) -> None:
    """Saves all runs as one model file. Only a network has `features`."""
    training = periods(lake, test_from)[0]
    if summer_only:
        training = training.isel(observation=training["observed_time"].dt.month.isin(SUMMER).values)
    fit = Fit(
        model=model,
        fraction=fraction,
        training=settings,
        physics_weight=physics_weight,
        leave_out=leave_out,
    )
    shortcuts = {"features": features, "checkpoint": checkpoint} if features else {}
    fitted.fit(training, fit, **shortcuts).save(out)
