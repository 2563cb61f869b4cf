"""The steps of the paper's models. Each gives a function of the model the basins of its split, or
scores what was saved."""

from pathlib import Path
from types import ModuleType

import xarray as xr

from thalweg.basins import saved
from thalweg.basins.paper import attributes
from thalweg.basins.settings import Forward, Inverse, LossWeights, Tuning
from thalweg.basins.study import flows
from thalweg.basins.study.splits import Split, held_out, known
from thalweg.core import registry
from thalweg.core.stored import Weights


def tune(basins: xr.Dataset, split: Split, tuning: Tuning, inverse: Inverse) -> dict[str, float]:
    from thalweg.basins.paper.tuning import tune  # Optuna is slow to import

    return tune(known(basins, split), tuning, inverse).model_dump()


def train_inverse(
    basins: xr.Dataset,
    model: str,
    loss_weights: dict[str, float],
    split: Split,
    run: int,
    inverse: Inverse,
    earlier: Weights | None = None,
    checkpoint: Path | None = None,
) -> Weights:
    basins, losses = known(basins, split), LossWeights(**loss_weights)
    return _family(model).fit_inverse(basins, model, losses, run, inverse, earlier, checkpoint)


def sample_inverse(
    basins: xr.Dataset, model: str, weights: Weights, inverse: Inverse, samples: int
) -> xr.Dataset:
    return attributes.sample(basins, weights, model, samples, inverse)


def train_small(
    basins: xr.Dataset,
    model: str,
    weights: Weights,
    run: int,
    inverse: Inverse,
    small: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    basins = known(basins, "unseen")
    return _family(model).fit_member(basins, model, weights, run, inverse, small, checkpoint)


def export(
    basins: xr.Dataset,
    model: str,
    inverses: list[Weights],
    members: list[Weights],
    inverse: Inverse,
    draws: int,
    out: Path,
) -> None:
    _family(model).assemble(basins, model, inverses, members, inverse, draws).save(out)


def simulate(training: xr.Dataset, test: xr.Dataset, file: Path, samples: int) -> xr.Dataset:
    """On the unseen basins."""
    fitted, unseen = saved.load(file), held_out(training.sizes["basin"], "unseen")
    return flows.simulate(fitted.family.bind(fitted, training.isel(basin=unseen)), test, samples)


def _family(model: str) -> ModuleType:
    return registry.entry(saved.STUDY, model).load()
