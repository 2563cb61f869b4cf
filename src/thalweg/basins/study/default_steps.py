"""The default's steps. Each gives a function of the model its basins, or scores what was saved."""

from pathlib import Path

import xarray as xr

from thalweg.basins import saved
from thalweg.basins.default import attributes
from thalweg.basins.study import flows
from thalweg.basins.study.splits import Split, held_out, known
from thalweg.core import registry
from thalweg.core.stored import Weights


def train_inverse(basins: xr.Dataset, split: Split) -> Weights:
    return attributes.fit(known(basins, split))


def sample_inverse(basins: xr.Dataset, weights: Weights, split: Split, samples: int) -> xr.Dataset:
    fitted_to = ~held_out(basins.sizes["basin"], split)
    return attributes.sample(basins, weights, samples, known=fitted_to)


def export(
    basins: xr.Dataset,
    model: str,
    embedded: xr.Dataset,
    inverse: Weights,
    members: list[Weights],
    out: Path,
) -> None:
    family = registry.entry(saved.STUDY, model).load()
    family.assemble(basins, model, embedded, inverse, members).save(out)


def simulate(
    training: xr.Dataset, test: xr.Dataset, embedded: xr.Dataset, file: Path, samples: int
) -> xr.Dataset:
    """On all basins, with their observed attributes, as the benchmark prescribes."""
    fitted = saved.load(file)
    return flows.simulate(fitted.family.bind_known(fitted, training, embedded), test, samples)
