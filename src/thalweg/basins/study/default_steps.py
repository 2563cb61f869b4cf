"""The default inverse model's steps, which give it its basins."""

import xarray as xr

from thalweg.basins.default import attributes
from thalweg.basins.study.splits import Split, held_out, known
from thalweg.core.stored import Weights


def train_inverse(basins: xr.Dataset, split: Split) -> Weights:
    return attributes.fit(known(basins, split))


def sample_inverse(basins: xr.Dataset, weights: Weights, split: Split, samples: int) -> xr.Dataset:
    fitted_to = ~held_out(basins, split)
    return attributes.sample(basins, weights, samples, known=fitted_to)
