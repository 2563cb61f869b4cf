"""Prediction from the weather alone, for any model."""

from itertools import pairwise

import numpy as np
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.model import LONG_GAP, SPREAD, Model, State, member_scores, rain_gauges

MEMBERS = 3  # the usual start, a low one and a high one
MAX_SAMPLED_VALUES = 250_000_000


def predict(model: Model, weather: xr.Dataset, samples: int = 0, seed: int = 0) -> xr.Dataset:
    return model.with_errors(simulate(model, weather), samples, seed)


def simulate(model: Model, weather: xr.Dataset, first: State | None = None) -> xr.Dataset:
    """A record has no history, so it starts from the usual state of its first date, unless the
    `first` is given. So does what follows a long gap."""
    return advanced(model, weather, first, slice(None))[1]


def advanced(
    model: Model, weather: xr.Dataset, state: State | None, rows: slice
) -> tuple[State, xr.Dataset]:
    """Over these `rows` of a record, from the `state` before them."""
    (first, end, _), runs = rows.indices(weather.sizes["time"]), []
    for stretch in stretches(weather):
        if (part := slice(max(stretch.start, first), min(stretch.stop, end))).start < part.stop:
            if state is None or part.start == stretch.start > 0:
                state = model.start(weather.indexes["time"][part.start], MEMBERS)
            state, run = _from_state(model, state, weather.isel(time=part))
            runs.append(run)
    assert state is not None
    return state, _joined(runs, "time")


def stretches(weather: xr.Dataset) -> list[slice]:
    """The rows from one start to the next. A gap upstream leaves the local state as it is."""
    times, starts = weather.indexes["time"], {0, weather.sizes["time"]}
    for name in set(_filled(weather)) - {"upstream"}:
        edges = np.flatnonzero(
            np.diff(weather[name + SPREAD].values > 0, prepend=False, append=False)
        )
        first, after = edges.reshape(-1, 2).T
        starts |= set(after[(after - first) * (times[1] - times[0]) >= LONG_GAP])
    return [slice(*rows) for rows in pairwise(sorted(starts))]


def _filled(weather: xr.Dataset) -> list[str]:
    return [str(name).removesuffix(SPREAD) for name in weather if str(name).endswith(SPREAD)]


def _from_state(model: Model, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
    """In a gap, the low member gets low weather and the high member high."""
    if not (filled := _filled(weather)):
        return model.advance(state, weather)
    results = []
    for member, score in enumerate(member_scores(MEMBERS)):
        moved = {name: weather[name] + score * weather[name + SPREAD] for name in filled}
        moved |= {name: moved[name].clip(0) for name in ("rain", "shortwave") if name in moved}
        if "rain" in moved:  # each of several gauges moves with their mean
            gauges = rain_gauges(weather)
            moved |= {name: weather[name] + moved["rain"] - weather["rain"] for name in gauges}
        own = state.isel(member=[member], missing_dims="ignore")
        results.append(model.advance(own, weather.assign(moved)))
    states, runs = map(list, zip(*results, strict=True))
    return _joined(states if "member" in state.dims else states[:1], "member"), _joined(
        runs, "member"
    )


def _joined(runs: list[xr.Dataset], dimension: str) -> xr.Dataset:
    if len(runs) == 1:
        return runs[0]
    return xr.concat(runs, dimension, data_vars="minimal", coords="minimal", compat="override")


def check_sample_count(samples: int, values_each: int) -> None:
    """Refuses a request before it exhausts the memory."""
    most = MAX_SAMPLED_VALUES // values_each
    if not 0 < samples <= most:
        raise InputError(f"ask for 1 to {most} samples of a result this large, not {samples}")
