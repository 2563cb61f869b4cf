"""What a gauge's own record says of the networks: how far to trust them, and how they err."""

from dataclasses import replace

import numpy as np
import pandas as pd

from thalweg.basins.default.equations import Own
from thalweg.basins.errors import errors_of, in_unit
from thalweg.basins.gauge import FEED_FLOW, Gauge
from thalweg.basins.saved import Contents
from thalweg.basins.variables import given, has_seasons
from thalweg.runoff.record import validation_start

HALF_TRUSTED = 45  # days of flow, with which half of a short record's bias is taken as lasting


def calibrated(gauge: Gauge, own: Own, contents: Contents) -> Gauge:
    """A record that misses a season corrects the level, but has the errors of no gauge at all."""
    observed = given(gauge.record, "flow").astype(float)
    if np.isfinite(observed).any():
        simulated = gauge.simulated()
        equation = gauge.unit * gauge.recorded[FEED_FLOW][0]
        if own.held_out_nse is not None:
            late = slice(
                validation_start(pd.DataFrame({"flow": observed}, gauge.record["time"])), None
            )
            lean = lean_to(equation[late], simulated[late], observed[late], own.held_out_nse)
            gauge, simulated = replace(gauge, lean=lean), simulated + lean * (equation - simulated)
        if has_seasons(gauge.record) or not contents.ungauged:
            return replace(gauge, errors=errors_of(simulated, observed, contents.widening))
        gauge = replace(gauge, gain=_gain(simulated, observed))
    is_described = gauge.record["attributes"].notnull().mean() >= 0.5
    errors = contents.ungauged if is_described else contents.undescribed
    assert errors, "a model that needs a gauge is refused one without"
    return replace(gauge, errors=in_unit(errors, gauge.gain * gauge.unit))


def lean_to(
    equation: np.ndarray, networks: np.ndarray, observed: np.ndarray, held_out_nse: float
) -> float:
    """The equation's share in the best blend on its held-out years. It has since been fitted to
    them, so its errors there are first enlarged to those that it made before. Half the networks
    take its run as an input, and so share half of that."""
    seen = np.isfinite(observed + networks)
    own, other = (equation - observed)[seen], (networks - observed)[seen]
    flattered = np.sqrt((1 - held_out_nse) * observed[seen].var() / np.mean(own**2))
    own, other = flattered * own, np.sqrt(flattered) * other
    apart = other - own
    return float(np.clip(np.nan_to_num(other @ apart / (apart @ apart)), 0, 1))


def _gain(simulated: np.ndarray, observed: np.ndarray) -> float:
    """Days count by their simulated flow, since a dry spell says little of floods."""
    seen = np.isfinite(observed + simulated)
    unseen = HALF_TRUSTED * np.nanmean(simulated) + 1e-9
    return float((observed[seen].sum() + unseen) / (simulated[seen].sum() + unseen))
