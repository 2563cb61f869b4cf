"""A fitted gauge's forecasts from users' files."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files.columns import Sources
from thalweg.files.gauges import axis_label
from thalweg.files.options import Reading
from thalweg.runoff.model import Fitted
from thalweg.runoff.record import past_of, weather_of
from thalweg.uq import carried, issuing
from thalweg.uq.forecast import hindcast_table
from thalweg.uq.prediction import simulate

if TYPE_CHECKING:
    from thalweg.runoff.api import Model

# Flows are in another unit if their volume, and most of them, are so many times off.
FAR, FAR_IN_A_SEASON, MOSTLY = 10, 200, 0.7
ALL_SEASONS = 365 * DAY
FEWEST, LATEST = 30 * DAY, 90 * DAY  # of flows that can show it, and that are checked first


def issue(
    model: "Model", files: Sources, ahead: Sources | None, options: dict[str, Any]
) -> issuing.Forecast:
    (asked, options), saved = issuing.apart(options), model.contents
    forecaster, datum = saved.fitted.forecaster, saved.fitted.datum + saved.columns.datum
    reading = saved.columns.then(known_step=forecaster.step, **options)
    new = past_of(model.read(files, reading, with_flow=True), saved.fitted.datum)
    owner = carried.fingerprint(saved)
    known = carried.resumed(asked.get("state"), owner, new, forecaster.step)
    _check_unit(saved.fitted, known.past)

    def member(tables: Sources, reading: Reading) -> xr.Dataset:
        record = model.read(tables, reading)
        return weather_of(record).assign_attrs(record.attrs)

    weather = issuing.weather_ahead(ahead, reading, member, asked)
    result = issuing.issue(forecaster, known, weather, lambda found: found + datum, **asked)
    recent = issuing.recent_flows(known.past["flow"] + datum, result)
    return issuing.Forecast(result, recent, axis_label(saved.columns))


def hindcast(
    model: "Model", files: Sources, start: str, leads: list[int], options: dict[str, Any]
) -> pd.DataFrame:
    saved = model.contents
    forecaster, datum = saved.fitted.forecaster, saved.fitted.datum + saved.columns.datum
    reading = saved.columns.then(known_step=forecaster.step, **options)
    past = past_of(model.read(files, reading, with_flow=True), saved.fitted.datum)
    _check_unit(saved.fitted, past)
    return hindcast_table(forecaster, past, start, leads) + datum


def _check_unit(fitted: Fitted, past: xr.Dataset) -> None:
    """The latest flows come first, since they are quick to check and nearly always pass."""
    latest = past.isel(time=slice(-(LATEST // fitted.equation.step), None))
    observed_for = int(past["flow"].count()) * fitted.equation.step
    far = FAR if observed_for >= ALL_SEASONS else FAR_IN_A_SEASON
    if _factor_off(fitted, latest, far) and (factor := _factor_off(fitted, past, far)):
        raise InputError(
            f"the flow is unlike that of the fit: it is {factor:.2g} times what this weather "
            "gives. Check that it is the same gauge's, or give its unit with --unit.flow"
        )


def _factor_off(fitted: Fitted, past: xr.Dataset, far: float) -> float | None:
    """Of the observed volume to the simulated, if no error of the model would explain it."""
    observed = past["flow"].values
    if (flowing := observed > 0).sum() < FEWEST // fitted.equation.step:
        return None
    simulated = simulate(fitted, past.drop_vars("flow"))["flow"].values[0]
    with np.errstate(all="ignore"):
        ratios = observed[flowing] / simulated[flowing]
        factor = observed[flowing].sum() / simulated[flowing].sum()
    is_far = np.mean(ratios > far if factor > 1 else ratios < 1 / far) > MOSTLY
    return float(factor) if is_far and not 1 / far < factor < far else None
