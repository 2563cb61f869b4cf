"""The default's attributes of unseen basins, from other weather than the benchmark's five."""

from datetime import date

import pandas as pd
import xarray as xr

from thalweg.basins.default import attributes
from thalweg.basins.study.scores import score_run
from thalweg.basins.study.splits import held_out, known
from thalweg.basins.variables import temperature, viewed
from thalweg.core.registry import DEFAULT
from thalweg.core.stored import Weights


def score_view(basins: xr.Dataset, weights: Weights, view: str, samples: int) -> xr.Dataset:
    """From one product's rain and temperature alone."""
    seen = viewed(basins.isel(basin=held_out(basins, "unseen")), view)
    air = seen["rain"].copy(data=temperature(seen))
    plain = seen[["rain", "flow", "attributes"]].assign(temperature=air)
    return _scored(plain, weights, known(basins, "unseen"), samples)


def score_sample(
    basins: xr.Dataset, sample: xr.Dataset, train: tuple[date, date], samples: int
) -> xr.Dataset:
    """Basins under a product that nothing was trained on, by a fit to all the others."""
    others = basins.drop_sel(basin=sample["basin"], errors="ignore")
    sample = sample.sel(time=slice(*map(str, train)), attribute=basins["attribute"])
    return _scored(sample, attributes.fit(others), others, samples)


def _scored(basins: xr.Dataset, weights: Weights, fitted: xr.Dataset, samples: int) -> xr.Dataset:
    found = attributes.sample(basins, weights, samples)
    scored = score_run(found, basins["attributes"], fitted["attributes"])
    return scored.expand_dims(model=pd.Index([DEFAULT]))
