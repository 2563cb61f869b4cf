"""How well a model recovers training attributes that were hidden from it, or corrupted."""

import numpy as np
import xarray as xr

from thalweg.basins import audit
from thalweg.basins.paper import model as paper
from thalweg.basins.paper.attributes import sample
from thalweg.basins.settings import Inverse, Tuned
from thalweg.basins.study.splits import known
from thalweg.core.registry import DEFAULT
from thalweg.uq.intervals import interval

SHIFTS = (1, 3)  # of a corrupted value, up or down, in deviations between basins


def recover(
    basins: xr.Dataset,
    model: str,
    searches: list[dict[str, float]],
    hidden: int,
    corrupted: int,
    inverse: Inverse,
) -> dict[str, float]:
    """The scores of a fit to the damaged table of the training basins."""
    basins = known(basins, "unseen")
    truth = basins["attributes"]
    given = damaged(truth, hidden, corrupted)
    basins = basins.assign(attributes=given)
    if model == DEFAULT:
        return score(truth, given, audit.estimate(basins))
    weights = paper.fit_inverse(basins, model, Tuned.of(searches), 0, inverse)
    found = sample(basins, weights, model, paper.MIN_SAMPLES, inverse)
    lower, upper = interval(found["samples"].transpose("sample", ...).values)
    return score(truth, given, found.assign(lower=(truth.dims, lower), upper=(truth.dims, upper)))


def damaged(truth: xr.DataArray, hidden: int, corrupted: int) -> xr.DataArray:
    """With `hidden` percent of each attribute blank, and `corrupted` percent of the rest shifted.
    Every model gets the same table."""
    random, count = np.random.default_rng(0), len(truth)
    rank = random.random(truth.shape).argsort(axis=0)
    kept = max(round(count * (1 - hidden / 100)), audit.LEAST_KNOWN)
    shift = random.uniform(*SHIFTS, truth.shape) * random.choice([-1, 1], truth.shape)
    shift *= (rank < np.ceil(kept * corrupted / 100)) * truth.std("basin").values
    return (truth + shift).where(rank < kept)


def score(truth: xr.DataArray, given: xr.DataArray, found: xr.Dataset) -> dict[str, float]:
    """Errors are mean squares, in variances between basins."""
    hidden, intact = given.isnull() & truth.notnull(), given == truth
    corrupted = given.notnull() & ~intact
    flagged = abs(audit.misfit(given, found["value"])) > audit.LIMIT

    def error(values: xr.DataArray) -> xr.DataArray:
        return (values - truth) ** 2 / truth.var("basin")

    scores = {
        "hidden": error(found["value"]).where(hidden),
        "hidden_mean": error(given.mean("basin")).where(hidden),
        "coverage": ((found["lower"] <= truth) & (truth <= found["upper"])).where(hidden),
        "corrupted": error(found["value"]).where(corrupted),
        "corrupted_given": error(given).where(corrupted),
        "caught": flagged.where(corrupted),
        "false_alarms": flagged.where(intact),
    }
    return {name: float(cells.mean()) for name, cells in scores.items() if cells.count()}
