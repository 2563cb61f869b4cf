"""Lakes and models that are quick to make."""

from functools import cache

import xarray as xr

from thalweg.core.model import Model
from thalweg.datasets.synthetic_lake import generate
from thalweg.files.lakes import read_lake
from thalweg.files.options import Reading
from thalweg.lake import fitted
from thalweg.lake.casts import split
from thalweg.lake.settings import Embedding, Fit, Training

BRIEF = {"training": Training(runs=1, steps=10), "embedding": Embedding(steps=10)}


@cache
def small_lake() -> xr.Dataset:
    tables = generate(years=2, seed=0)
    return read_lake(tables["profiles"], tables["weather"], tables["glm"], Reading())


@cache
def small_model(name: str) -> tuple[Model, xr.Dataset]:
    """Fitted to the first year, with the weather of both."""
    model = fitted.fit(split(small_lake(), 365)[0], Fit(model=name, **BRIEF)).runs[0]
    return model, small_lake().drop_dims("observation")
