"""A fitted gauge's forecasts from users' files."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import xarray as xr

from thalweg.files.columns import Sources
from thalweg.files.options import Reading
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
    known = carried.resumed(asked.get("state"), owner, new, forecaster.step)

    def member(tables: Sources, reading: Reading) -> xr.Dataset:
        record = model.read(tables, reading)
        return weather_of(record).assign_attrs(record.attrs)

    weather = issuing.weather_ahead(ahead, reading, member, asked)
    result = issuing.issue(forecaster, known, weather, lambda found: found + datum, **asked)
    recent = issuing.recent_flows(known.past["flow"] + datum, result)
    return issuing.Forecast(result, recent, saved.columns.names["flow"][0])


def hindcast(
    model: "Model", files: Sources, start: str, leads: list[int], options: dict[str, Any]
) -> pd.DataFrame:
    saved = model.contents
    forecaster, datum = saved.fitted.forecaster, saved.fitted.datum + saved.columns.datum
    reading = saved.columns.then(known_step=forecaster.step, **options)
    past = past_of(model.read(files, reading, with_flow=True), saved.fitted.datum)
    return hindcast_table(forecaster, past, start, leads) + datum
