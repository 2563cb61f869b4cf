"""The paper's features, on the dates that have observations."""

from datetime import date
from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.lake.paper.features import Features
from thalweg.lake.settings import Embedding


def prepare(
    lake: xr.Dataset, test_from: date, embedding: Embedding, checkpoint: Path | None = None
) -> xr.Dataset:
    """Standardised `features` (time, depth, feature) beside `temperature`, `glm` and `test`."""
    test = lake["time"] >= np.datetime64(test_from)
    observed = lake["temperature"].notnull().any("depth")
    before, after = int((observed & ~test).sum()), int((observed & test).sum())
    if before < 2 or after < 1:
        raise InputError(
            f"test_from {test_from} leaves {before} observed dates to train on and {after} to "
            "test on; at least 2 and 1 are needed"
        )

    features = Features.fit(lake.sel(time=~test), embedding, checkpoint)
    prepared = lake[[name for name in ("temperature", "glm") if name in lake]].assign(
        features=features(lake), test=test
    )
    return prepared.sel(time=observed)
