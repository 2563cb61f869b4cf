"""The steps of the paper's models. Each gives a function of the model the basins of its split, or
scores what was saved."""

from pathlib import Path
from types import ModuleType

import xarray as xr

from thalweg.basins import saved
from thalweg.basins.paper import attributes, posterior
from thalweg.basins.settings import Forward, Inverse, Tuned, Tuning
from thalweg.basins.study import flows
from thalweg.basins.study.splits import Split, held_out, known
from thalweg.core import registry
from thalweg.core.stored import Weights


def tune(
    basins: xr.Dataset,
    model: str,
    searches: list[dict[str, float]],
    split: Split,
    tuning: Tuning,
    inverse: Inverse,
) -> dict[str, float]:
    from thalweg.basins.paper.tuning import search  # Optuna is slow to import

    return search(known(basins, split), model, Tuned.of(searches), tuning, inverse)


def train_inverse(
    basins: xr.Dataset,
    model: str,
    searches: list[dict[str, float]],
    split: Split,
    run: int,
    inverse: Inverse,
    earlier: Weights | None = None,
    checkpoint: Path | None = None,
) -> Weights:
    basins, tuned = known(basins, split), Tuned.of(searches)
    return _family(model).fit_inverse(basins, model, tuned, run, inverse, earlier, checkpoint)


def sample_inverse(
    basins: xr.Dataset,
    model: str,
    runs: list[Weights],
    split: Split,
    inverse: Inverse,
    samples: int,
) -> xr.Dataset:
    """By `run`, of the held-out basins."""
    basins = basins.isel(basin=held_out(basins, split))
    return xr.concat([attributes.sample(basins, w, model, samples, inverse) for w in runs], "run")


def check_posterior(
    basins: xr.Dataset, runs: list[Weights], searches: list[dict[str, float]], inverse: Inverse
) -> list[dict[str, dict[str, float]]]:
    basins, tuned = known(basins, "unseen"), Tuned.of(searches)
    return [posterior.check(basins, w, tuned, run, inverse) for run, w in enumerate(runs)]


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
    fitted, unseen = saved.load(file), held_out(training, "unseen")
    return flows.simulate(fitted.family.bind(fitted, training.isel(basin=unseen)), test, samples)


def _family(model: str) -> ModuleType:
    return registry.entry(saved.STUDY, model).load()
