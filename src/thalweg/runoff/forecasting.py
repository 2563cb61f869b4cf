"""A fitted gauge's forecasts from users' files."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import xarray as xr

from thalweg.files.ahead import members_of
from thalweg.files.columns import Sources
from thalweg.runoff.record import past_of, weather_of
from thalweg.uq import carried, issuing
from thalweg.uq.forecast import hindcast_table

if TYPE_CHECKING:
    from thalweg.runoff.api import Model


def issue(
    model: "Model", files: Sources, ahead: Sources | None, options: dict[str, Any]
) -> issuing.Forecast:
    (asked, options), saved = issuing.apart(options), model.contents
    forecaster, datum = saved.fitted.forecaster, saved.fitted.datum + saved.columns.datum
    reading = saved.columns.then(known_step=forecaster.step, **options)
    new = past_of(model.read(files, reading, with_flow=True), saved.fitted.datum)
    owner = carried.fingerprint(saved)
    known, members = carried.resumed(asked.get("state"), owner, new, forecaster.step), []
    if ahead is not None:
        each, reading = members_of(ahead, reading)
        members = [weather_of(model.read(tables, reading, is_ahead=True)) for tables in each]

    def shown(found: xr.Dataset) -> xr.Dataset:
        return found + datum

    result = issuing.issue(forecaster, known, members, shown, **asked)
    return issuing.Forecast(result, issuing.recent_flows(known.past["flow"] + datum, result))


def hindcast(
    model: "Model", files: Sources, start: str, leads: list[int], options: dict[str, Any]
) -> pd.DataFrame:
    saved = model.contents
    forecaster, datum = saved.fitted.forecaster, saved.fitted.datum + saved.columns.datum
    reading = saved.columns.then(known_step=forecaster.step, **options)
    past = past_of(model.read(files, reading, with_flow=True), saved.fitted.datum)
    return hindcast_table(forecaster, past, start, leads) + datum
