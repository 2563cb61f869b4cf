"""Prediction from the weather alone, for any model."""

import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.model import Model

MEMBERS = 3  # the usual start, a low one and a high one
MAX_SAMPLED_VALUES = 250_000_000


def predict(model: Model, weather: xr.Dataset, samples: int = 0, seed: int = 0) -> xr.Dataset:
    """A record has no history, so it starts from the usual state of its first date."""
    _, run = model.advance(model.start(weather.indexes["time"][0], MEMBERS), weather)
    return model.with_errors(run, samples, seed)


def check_sample_count(samples: int, values_each: int) -> None:
    """Refuses a request before it exhausts the memory."""
    most = MAX_SAMPLED_VALUES // values_each
    if not 0 < samples <= most:
        raise InputError(f"ask for 1 to {most} samples of a result this large, not {samples}")
