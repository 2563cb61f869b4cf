"""What every lake model's `with_errors` shares."""

import numpy as np
import xarray as xr

from thalweg.uq.intervals import interval

SAMPLES = 100  # the fewest that an interval is taken from
START_STREAM = 1  # keeps these random numbers apart from the others of one seed


def start_errors(run: xr.Dataset, count: int, seed: int) -> np.ndarray:
    """(sample, time, depth): what the unknown start adds. Each sample mixes the other members'
    departures from the first, so it has their variance and fades as they do."""
    members = run["temperature"].values
    departures = members[1:] - members[0]
    return np.tensordot(start_mix(count, len(departures), seed), departures, 1)


def start_mix(count: int, others: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng([seed, START_STREAM])
    return rng.standard_normal((count, others)) / max(others, 1) ** 0.5


def with_intervals(
    central: np.ndarray, drawn: np.ndarray, time: xr.DataArray, depths: np.ndarray, samples: int
) -> xr.Dataset:
    """`temperature`, `lower` and `upper` by time and depth, and the first `samples` drawn."""
    lower, upper = interval(drawn)
    fields = {"temperature": central, "lower": lower, "upper": upper}
    fields |= {"samples": drawn[:samples]} if samples else {}
    dimensions = ("sample", "time", "depth")
    return xr.Dataset(
        {name: (dimensions[-v.ndim :], v, {"units": "degC"}) for name, v in fields.items()},
        {"time": time.values, "depth": ("depth", depths, {"units": "m"})},
    )
